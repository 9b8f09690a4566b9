#include "rankfold/report/timeline.h"

#include <algorithm>
#include <cmath>

namespace rankfold::detail {

void Timeline::extend_to(double seconds) {
  while (seconds >= most_steps * step_seconds_) {
    steps_.resize(most_steps, {phase_});
    for (std::size_t i = 0; i < most_steps / 2; ++i)
      steps_[i] = {steps_[2 * i + 1].phase, steps_[2 * i].waited + steps_[2 * i + 1].waited};
    steps_.resize(most_steps / 2);
    step_seconds_ *= 2;
  }
  steps_.resize(std::max(steps_.size(), static_cast<std::size_t>(seconds / step_seconds_) + 1),
                {phase_});
}

void Timeline::enter(const std::string& phase) {
  extend_to(seconds_since(start_));
  phase_ = static_cast<std::size_t>(std::ranges::find(phases_, phase) - phases_.begin());
  if (phase_ == phases_.size()) phases_.push_back(phase);
}

void Timeline::has_waited(Clock::time_point since) {
  const double begin = std::max(0.0, std::chrono::duration<double>(since - start_).count());
  const double end = seconds_since(start_);
  seconds_waited_ += end - begin;
  extend_to(end);
  for (auto step = static_cast<std::size_t>(begin / step_seconds_); step < steps_.size(); ++step) {
    const double from = static_cast<double>(step) * step_seconds_;
    steps_[step].waited +=
        std::max(0.0, std::min(end, from + step_seconds_) - std::max(begin, from));
  }
}

Timeline::TimelineRow Timeline::finish(double seconds) {
  extend_to(seconds);
  TimelineRow row{phases_, "", ""};
  for (const TimeStep& step : steps_) {
    row.phase_at += static_cast<char>(step.phase);
    row.waited += static_cast<char>(std::lround(100 * std::min(1.0, step.waited / step_seconds_)));
  }
  return row;
}

}  // namespace rankfold::detail
