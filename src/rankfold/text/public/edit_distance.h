#pragma once

#include <cstdint>
#include <string_view>

namespace rankfold {

// Levenshtein's, in bytes. Once it is known to be over `limit`, some such number is returned.
std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit = SIZE_MAX);

}  // namespace rankfold
