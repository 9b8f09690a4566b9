#pragma once

#include <span>
#include <string>

namespace rankfold::detail {

// For a message about a misspelt name, as in: the nearest is "path". Empty if none is near.
std::string nearest_names(std::string_view name, std::span<const std::string> known);

}  // namespace rankfold::detail
