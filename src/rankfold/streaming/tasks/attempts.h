#pragma once

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Runs this rank's map tasks or reduce tasks, each as often as the job allows.
class Attempts {
 public:
  Attempts(RankContext& context, bool is_map, std::uint64_t tasks);

  // If so, an attempt must hold its output back until it has succeeded.
  bool may_fail() const { return tolerance_.attempts > 1 || tolerance_.failed_percent > 0; }
  // Throws if the task fails for good, unless that is tolerated.
  void run(std::uint64_t number, Observer& observer, FunctionRef<void(TaskAttempt&)> attempt);
  // Collective. Throws if too many tasks have failed on all ranks together.
  void conclude();

 private:
  void try_once(TaskAttempt& task, FunctionRef<void(TaskAttempt&)> attempt);
  bool gives_up(const TaskAttempt& task, std::uint64_t number, std::uint64_t tried,
                const Error& error);
  void check_share(std::uint64_t failed, const std::string& message) const;

  RankContext& context_;
  bool is_map_;
  std::string side_;
  std::uint64_t tasks_;
  Tolerance tolerance_;
  std::uint64_t failed_ = 0;
  std::pair<std::uint64_t, std::string> first_failure_{UINT64_MAX, ""};  // a task and a message
  CheckpointedVariable saved_count_;
  CheckpointedVariable saved_first_;
};

}  // namespace rankfold::detail::streaming
