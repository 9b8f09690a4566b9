#pragma once

#include "rankfold/engine/local_pairs.h"
#include "rankfold/input/input.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Hadoop's input formats: divides the input into map tasks, and feeds each to the mapper.
class MapInput {
 public:
  // Runs the mapper on a task's input, into a sink. Each attempt calls it once.
  using Feed = FunctionRef<void(TaskAttempt&, PairSink&)>;
  using RunTask = FunctionRef<void(std::uint64_t number, Feed feed)>;

  MapInput(RankContext& context, Input& input);  // collective

  std::uint64_t tasks() const { return tasks_; }  // of all ranks
  void run(Observer& observer, RunTask run_task);

 private:
  void distribute_lines();
  void run_line_tasks(Observer& observer, RunTask run_task);

  RankContext& context_;
  Input& input_;
  std::uint64_t tasks_;
  std::unique_ptr<LocalPairs> lines_;  // for NLineInputFormat, in order of task
  bool are_lines_scheduled_ = false;
};

}  // namespace rankfold::detail::streaming
