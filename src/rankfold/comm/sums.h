#pragma once

// Exact sums over all ranks. Each is collective.

#include "rankfold/base/public/integers.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/encoding/public/exact_sum.h"

namespace rankfold::detail {

ExactSum sum_across(Comm& comm, const ExactSum& own);
LongSum sum_across(Comm& comm, const LongSum& own);

// Throws an Error if the sum does not fit.
template <class Total>
Total sum_across(Comm& comm, Int128 own) {
  Int128 total = 0;
  using Halves = std::pair<std::int64_t, std::uint64_t>;
  for (const auto& [high, low] : comm.all_gather(
           Halves(static_cast<std::int64_t>(own >> 64), static_cast<std::uint64_t>(own))))
    total += high * (Int128{1} << 64) + low;
  if (static_cast<Total>(total) != total) throw Error("overflow: a sum does not fit 64 bits");
  return static_cast<Total>(total);
}

}  // namespace rankfold::detail
