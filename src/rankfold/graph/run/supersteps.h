#pragma once

#include <optional>

#include "rankfold/graph/file/checkpoints.h"
#include "rankfold/graph/load/graph_reader.h"
#include "rankfold/graph/public/graph.h"

namespace rankfold::detail {

// Drives one run: loading, convergence, checkpoints and resuming. Everything is collective.
class Supersteps : Immovable {
 public:
  struct RunOptions {
    RunIdentity run;
    Convergence convergence;
    Checkpointing checkpointing;
    GraphNeeds needs;
  };

  Supersteps(Engine& engine, const GraphInputs& inputs, const GraphFormat& format,
             RunOptions options);

  Graph& graph() { return *graph_; }
  // `start` fills the state, unless a checkpoint does. `step` advances it and returns the change.
  void run(VertexState state, FunctionRef<void()> start, FunctionRef<double()> step);

 private:
  Adjacency load_or_resume(const GraphInputs& inputs, const GraphFormat& format);
  bool finished(const Iteration& now) const;
  void refuse_if_past(const Iteration& saved) const;
  void stop_if_asked(FunctionRef<void()> save);

  Engine& engine_;
  RunOptions options_;
  std::optional<Checkpoints> checkpoints_;
  std::optional<Graph> graph_;
  bool has_new_work_ = false;
};

}  // namespace rankfold::detail
