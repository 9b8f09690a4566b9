#pragma once

// Exact sums over all ranks. Each is collective.

#include <array>
#include <bit>

#include "rankfold/base/public/integers.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/encoding/public/exact_sum.h"

namespace rankfold::detail {

struct IntegerSum {
  Int128 value = 0;

  IntegerSum& operator+=(Int128 term) {
    value += term;
    return *this;
  }
  IntegerSum& operator+=(IntegerSum other) { return *this += other.value; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(value);
    archive& halves;
    value = std::bit_cast<Int128>(halves);
  }
};

ExactSum sum_across(Comm& comm, const ExactSum& own);
LongSum sum_across(Comm& comm, const LongSum& own);

// Throws an Error if the sum does not fit.
template <class Total>
Total sum_across(Comm& comm, Int128 own) {
  // In parts that no number of ranks can overflow.
  std::array<std::uint64_t, 4> parts{};
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = static_cast<std::uint32_t>(own >> 32 * i);
  comm.sum(parts);
  Uint128 bits = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) bits += Uint128{parts[i]} << 32 * i;
  const auto total = static_cast<Int128>(bits);
  if (static_cast<Total>(total) != total) throw Error("overflow: a sum does not fit 64 bits");
  return static_cast<Total>(total);
}

}  // namespace rankfold::detail
