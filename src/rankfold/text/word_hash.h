#pragma once

// Quick hashes of words and of runs of words. They are the same on every machine.

#include <algorithm>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/integers.h"
#include "rankfold/base/raw_bytes.h"

namespace rankfold::detail {

inline constexpr std::uint64_t rolling_base = 0x9e3779b97f4a7c15;

// The result's bits all depend on both numbers'.
inline std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const Uint128 product = Uint128{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

inline std::uint64_t scrambled(std::uint64_t bits) {
  return folded_product(bits ^ 0xa0761d6478bd642f, 0xd6e8feb86659fd93);
}

// Ones in the first so many bytes, up to 16.
[[gnu::always_inline]] inline TwoWords mask_of_bytes(std::size_t count) {
  static constexpr auto ones_then_zeros = [] {
    std::array<char, 32> bytes{};
    std::fill_n(bytes.begin(), 16, '\xff');
    return bytes;
  }();
  return load<TwoWords>(&ones_then_zeros[16 - count]);
}

[[gnu::always_inline]] inline std::uint64_t hash_of_word(std::string_view word) {
  if (word.size() > 16) [[unlikely]]
    return hash_bytes(word);
  const TwoWords bytes = load_short(word) & mask_of_bytes(word.size());
  // Both constants hold a space, so no word makes a factor 0.
  return folded_product(bytes[0] ^ 0x8ebc6af09c88c620, bytes[1] ^ 0xe7037ed1a0b42820);
}

}  // namespace rankfold::detail
