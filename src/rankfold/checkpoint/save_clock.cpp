#include "rankfold/checkpoint/save_clock.h"

#include <algorithm>

#include "rankfold/system/signals.h"

namespace rankfold::detail {

bool SaveClock::is_due(std::uint64_t shards, double share) {
  const double worked = seconds_since(last_save_);
  // Ten seconds at first, and up to ten minutes in a long run, for at most a fortieth of the time.
  const double usual = std::max(std::clamp(seconds_since(start_) / 20, 10.0, 600.0), 40 * cost_);
  const bool is_time = worked > usual || (share >= 0.1 && worked > std::max(1.0, 7 * cost_));
  if (!checkpoint_requested() && !(every_ ? shards >= *every_ : is_time)) return false;
  starts_saving();
  return true;
}

void SaveClock::has_saved(double unavoidable_seconds) {
  cost_ = std::max(0.0, seconds_since(due_since_.value_or(Clock::now())) - unavoidable_seconds);
  due_since_.reset();
  last_save_ = Clock::now();
}

}  // namespace rankfold::detail
