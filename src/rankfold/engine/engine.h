#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/exchange/grid.h"
#include "rankfold/memory/pool.h"
#include "rankfold/memory/shares.h"
#include "rankfold/report/report.h"

namespace rankfold::detail {

class Journal;
class CheckpointedVariable;

// What every stage works with.
struct Engine : Immovable, std::enable_shared_from_this<Engine> {
  Engine(Comm& ranks, Report& of_job, std::size_t memory, const Scratch& scratch, std::size_t round,
         std::size_t grid_width)
      : comm(ranks),
        report(of_job),
        budget(memory),
        record_limit(std::min(shares::record.of(memory), gib)),
        pool(memory - shares::records_outside_pool * record_limit, scratch,
             of_job.counter("bytes_spilled")),
        round_bytes(round > 0 ? round
                              : std::min(shares::round.of(memory),
                                         std::max(mib, 16 * kib * ranks.ranks()))),
        grid(Grid::choose(ranks, grid_width)) {}

  void check_pair_size(std::size_t bytes) const {
    if (bytes > std::min(shares::pair.of(budget), gib + gib / 2)) {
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
  std::shared_ptr<const Grid> grid;  // null if data goes to its rank in one step
  std::uint64_t datasets = 0;        // made so far
  Journal* journal = nullptr;        // null without checkpoints, and within a stage
  std::vector<CheckpointedVariable*> variables;
  bool ended = false;  // then only the pool is left
};

// For what a job may keep past its end. Destroying it then is safe, and using it is an error.
class EngineRef {
 public:
  explicit EngineRef(Engine& engine) : engine_(engine.shared_from_this()) {}

  Engine& operator*() const {
    if (engine_->ended) [[unlikely]]
      throw Error("a dataset, source or tally was used after the end of its job");
    return *engine_;
  }
  Engine* operator->() const { return &**this; }

 private:
  std::shared_ptr<Engine> engine_;
};

}  // namespace rankfold::detail
