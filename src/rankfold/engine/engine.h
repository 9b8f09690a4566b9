#pragma once

#include <algorithm>
#include <string>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/memory/pool.h"
#include "rankfold/report/report.h"

namespace rankfold {

// What every stage works with. Room for five records of the longest kind stays outside the pool,
// for the copies of one on its way and for decompressors.
struct Engine : Immovable {
  Engine(Comm& ranks, Report& figures, std::size_t memory, const Scratch& scratch,
         std::size_t round)
      : comm(ranks),
        report(figures),
        budget(memory),
        record_limit(std::min(memory / 16, gib)),
        pool(memory - 5 * record_limit, scratch, figures.counter("bytes_spilled")),
        round_bytes(round > 0 ? round
                              : std::min(memory / 64, std::max(mib, 16 * kib * ranks.ranks()))) {}

  void check_pair_size(std::size_t bytes) const {
    // Twice the input's limit, since a sort key may repeat a part of the value.
    if (bytes > std::min(2 * record_limit, gib + gib / 2)) {
      throw Error("one key with its value takes " + show_size(bytes) +
                  "; the limit is an eighth of --memory, and at most 1.5 GiB");
    }
  }

  Comm& comm;
  Report& report;
  std::size_t budget;
  std::size_t record_limit;
  Pool pool;
  std::size_t round_bytes;
};

}  // namespace rankfold
