#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace rankfold {

// The same on every rank, machine and run.
std::uint64_t hash_bytes(std::string_view bytes);
// 128 bits, for telling texts apart without comparing them.
std::array<std::uint64_t, 2> long_hash(std::string_view bytes);

}  // namespace rankfold
