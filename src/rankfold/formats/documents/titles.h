#pragma once

#include <string>
#include <string_view>

namespace rankfold::detail {

// As MediaWiki does. Empty if no title is left. The first takes it for an article's, and the second
// knows the namespaces of the English Wikipedia.
std::string normalize_article_title(std::string_view title, bool capitalizes);
std::string normalize_title(std::string_view title);

// The canonical name of a namespace, or empty. The first function knows those that every wiki has.
std::string built_in_namespace_named(std::string_view prefix);
std::string namespace_named(std::string_view prefix);

}  // namespace rankfold::detail
