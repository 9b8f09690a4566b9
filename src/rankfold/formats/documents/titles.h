#pragma once

#include <string>
#include <string_view>

namespace rankfold::detail {

// As MediaWiki does. Empty if no title is left.
std::string normalize_title(std::string_view title, bool capitalizes = true);

// The usual spelling of a namespace that every wiki knows, or empty.
std::string namespace_named(std::string_view prefix);

}  // namespace rankfold::detail
