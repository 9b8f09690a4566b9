#pragma once

#include <array>
#include <string>
#include <vector>

#include "rankfold/report/progress.h"

namespace rankfold::detail {

// What one rank did when, in a fixed number of steps that lengthen as the run does.
class Timeline {
 public:
  static constexpr std::size_t most_steps = 256;

  struct TimelineRow {
    std::vector<std::string> phases;
    std::string phase_at;  // for each step, a place in `phases`
    std::string waited;    // and how much of it was spent waiting, in hundredths

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& phases& phase_at& waited;
    }
  };

  explicit Timeline(Clock::time_point start) : start_(start) {}

  void enter(const std::string& phase);
  const std::string& phase() const { return phases_[phase_]; }
  void has_waited(Clock::time_point since);
  double seconds_waited() const { return seconds_waited_; }

  // In steps that are the same on all ranks that give the same `seconds`.
  TimelineRow finish(double seconds);
  double step_seconds() const { return step_seconds_; }

 private:
  struct TimeStep {
    std::size_t phase = 0;
    double waited = 0;
  };

  void extend_to(double seconds);

  Clock::time_point start_;
  std::vector<std::string> phases_{"working"};
  std::size_t phase_ = 0;
  double step_seconds_ = 1e-4;
  std::vector<TimeStep> steps_;
  double seconds_waited_ = 0;
};

}  // namespace rankfold::detail
