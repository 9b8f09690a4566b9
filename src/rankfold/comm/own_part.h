#pragma once

#include "rankfold/base/public/integers.h"
#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

// This rank's part of `count` things in a row: its first, and its end.
inline std::pair<std::uint64_t, std::uint64_t> own_part(const Comm& comm, std::uint64_t count) {
  const auto start_of = [&](int rank) {
    return static_cast<std::uint64_t>(Uint128{count} * static_cast<unsigned>(rank) / comm.ranks());
  };
  return {start_of(comm.rank()), start_of(comm.rank() + 1)};
}

}  // namespace rankfold::detail
