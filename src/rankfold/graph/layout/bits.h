#pragma once

#include <cstdint>

namespace rankfold::detail {

inline bool has_bit(const std::uint64_t* words, std::uint32_t place) {
  return (words[place / 64] >> place % 64 & 1) != 0;
}

// Returns whether it was set before.
inline bool set_bit(std::uint64_t* words, std::uint32_t place) {
  const bool was_set = has_bit(words, place);
  words[place / 64] |= std::uint64_t{1} << place % 64;
  return was_set;
}

}  // namespace rankfold::detail
