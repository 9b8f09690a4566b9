#include "rankfold/graph/layout/out_weights.h"

#include <cmath>

namespace rankfold::detail {

// Those edges lie on many ranks, and only integers add up alike in any order. So each weight is
// written in fixed point, below its source's largest, and the digits are summed a few at a time.
Array<double> sum_out_weights(Engine& engine, std::size_t vertices, const Tiles& tiles,
                              GhostVertices& neighbours, std::uint64_t most_edges) {
  const Array<std::uint64_t> largest(engine.pool, vertices);  // the bits, which order them too
  tiles.for_each_weighted_edge(neighbours.prepare<std::uint64_t>(0), largest.data(),
                               [](std::uint64_t& source, const std::uint64_t&, double weight) {
                                 source = std::max(source, std::bit_cast<std::uint64_t>(weight));
                               });
  neighbours.deliver(largest.data(), [](auto a, auto b) { return std::max(a, b); });

  constexpr int significand_bits = 52;
  const auto exponent_of = [](std::uint64_t bits) {
    return std::max<std::int16_t>(1, static_cast<std::int16_t>(bits >> significand_bits));
  };
  const Array<std::int16_t> exponents(engine.pool, neighbours.size());
  std::ranges::transform(std::span(neighbours.fetch(largest.data()), neighbours.size()),
                         exponents.begin(), exponent_of);

  // What falls off the 128 bits is far below the sum's last digit.
  constexpr int spare_bits = 127 - significand_bits;
  const int headroom = static_cast<int>(std::bit_width(most_edges | 1));
  const int digit_bits = 64 - headroom;
  Array<double> sums(engine.pool, vertices);
  const Array<std::uint64_t> digits(engine.pool, vertices);
  for (int done = 0; done < significand_bits + 8 + headroom; done += digit_bits) {
    std::uint64_t* const partial = neighbours.prepare<std::uint64_t>(0);
    const auto add_digit = [=, top = exponents.data()](std::uint64_t& source, const std::uint64_t&,
                                                       double weight) {
      const auto bits = std::bit_cast<std::uint64_t>(weight);
      const std::int16_t exponent = exponent_of(bits);
      const std::uint64_t significand =
          bits - (static_cast<std::uint64_t>(exponent - 1) << significand_bits);
      const int below_top = top[&source - partial] - exponent;
      const Uint128 fixed = below_top < 128 ? Uint128{significand} << spare_bits >> below_top : 0;
      source += static_cast<std::uint64_t>(fixed << done >> 64) >> headroom;
    };
    tiles.for_each_weighted_edge(partial, digits.data(), add_digit);
    std::ranges::fill(digits, 0);
    neighbours.deliver(digits.data(), std::plus{});
    for (std::size_t v = 0; v < vertices; ++v)
      sums[v] += std::ldexp(static_cast<double>(digits[v]), -done - digit_bits);
  }
  constexpr int exponent_bias = 1023;
  for (std::size_t v = 0; v < vertices; ++v)
    sums[v] = std::ldexp(sums[v], exponent_of(largest[v]) - exponent_bias + 1);
  return sums;
}

}  // namespace rankfold::detail
