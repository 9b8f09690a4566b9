#pragma once

// MinHash's inner loops, with the widest vector instructions that the processor has.

#include <cstdint>
#include <span>

namespace rankfold::detail {

// For each k, lowers minima[k] to the least of factors[k] * low + high over the halves of all
// `hashes`. There is a multiple of 64 of both.
void lower_minima(std::span<const std::uint64_t> hashes, const std::uint32_t* factors,
                  std::span<std::uint32_t> minima);

// Of the same length, which is a multiple of 64.
std::size_t count_equal_bytes(std::span<const std::uint8_t> a, const std::uint8_t* b);

}  // namespace rankfold::detail
