#pragma once

#include <optional>

#include "rankfold/report/report.h"

namespace rankfold::detail {

// Decides when a job's stages are saved.
class SaveClock {
 public:
  explicit SaveClock(std::optional<std::uint64_t> every) : every_(every) {}

  // `shards` have been read since the last save. `share` is the part of the input that a save would
  // secure now, for a stage whose saves do not grow in cost.
  bool is_due(std::uint64_t shards, double share = 0);
  void starts_saving() { due_since_ = due_since_.value_or(Clock::now()); }
  // `unavoidable_seconds` went on writing what had to be written once in any case.
  void has_saved(double unavoidable_seconds = 0);

 private:
  std::optional<std::uint64_t> every_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_save_ = start_;
  std::optional<Clock::time_point> due_since_;
  double cost_ = 0;  // of the last save, with the wait for all ranks
};

}  // namespace rankfold::detail
