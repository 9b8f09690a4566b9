#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace rankfold {

// The same on every rank, machine and run.
std::uint64_t hash_bytes(std::string_view bytes);
// 128 bits, for telling texts apart without comparing them.
std::array<std::uint64_t, 2> long_hash(std::string_view bytes);

// SplitMix64, so each seed gives a row of draws, no two of them equal.
inline std::uint64_t draw_at(std::uint64_t seed, std::uint64_t position) {
  const auto mix = [](std::uint64_t bits) {
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111eb;
    return bits ^ bits >> 31U;
  };
  return mix(mix(seed) + (position + 1) * 0x9e3779b97f4a7c15);
}

// From 0 up to 1.
inline double fraction_of_draw(std::uint64_t draw) {
  return static_cast<double>(draw >> 11U) * 0x1p-53;
}

}  // namespace rankfold
