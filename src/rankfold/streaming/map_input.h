#pragma once

#include "rankfold/engine/local_pairs.h"
#include "rankfold/streaming/task.h"

namespace rankfold::detail::streaming {

// Hadoop's input formats: divides the input into map tasks, and feeds each to the mapper.
class MapInput {
 public:
  // Called for each of this rank's tasks. It gives `feed` the sink for the mapper's output.
  using RunTask = FunctionRef<void(Task&, std::uint64_t number, FunctionRef<void(PairSink&)> feed)>;

  MapInput(Site& site, Input& input);  // collective

  std::uint64_t tasks() const { return tasks_; }  // of all ranks
  void run(Listener& listener, RunTask run_task);

 private:
  void deal_lines();
  void run_line_tasks(Listener& listener, RunTask run_task);
  void feed_piece(Task& task, Piece& piece, PairSink& out) const;

  Site& site_;
  Input& input_;
  std::uint64_t tasks_;
  std::unique_ptr<LocalPairs> lines_;  // for NLineInputFormat, in order of task
};

}  // namespace rankfold::detail::streaming
