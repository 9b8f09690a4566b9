#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/checkpoint/directory.h"
#include "rankfold/checkpoint/effects.h"
#include "rankfold/graph/file/graph_file.h"
#include "rankfold/graph/load/graph_reader.h"
#include "rankfold/graph/run/active_vertices.h"

namespace rankfold::detail {

// How far a run has come.
struct Iteration {
  std::uint64_t iteration = 0;
  double change = HUGE_VAL;  // in that iteration
  // Tells whether a looser tolerance would have stopped sooner.
  double least_earlier_change = HUGE_VAL;
};

// What a program keeps from step to step, for this rank's vertices.
struct VertexState {
  Element element;
  std::size_t per_vertex;  // elements
  void* values;
  ActiveVertices* frontier = nullptr;
};

// A directory with one run's graph and its last two states. Everything is collective.
class Checkpoints {
 public:
  // Refuses a directory that another run has used, or is using.
  Checkpoints(Engine& engine, std::string directory, RunIdentity run, const GraphInputs& inputs);

  // Local. Whether `path` has the name and place of a checkpoint in `directory`.
  static bool keeps(const std::string& directory, const std::string& path);

  const std::string& directory() const { return directory_; }
  // Of the newest state that looks whole.
  const Iteration& newest() const { return newest_; }

  // Both return nothing if there is nothing whole, and say what was damaged.
  std::optional<Adjacency> load_graph(const GraphNeeds& needs);
  std::optional<Iteration> load_state(const Ownership& vertices, VertexState state);

  void save_graph(const Adjacency& graph, const Effects& of_reading);
  void save_state(const Ownership& vertices, VertexState state, const Iteration& reached);

 private:
  std::string graph_path() const { return directory_ + "/graph.h5"; }
  std::string state_path(std::uint64_t iteration) const;
  void inspect();
  Iteration read_state(std::uint64_t iteration, const Ownership& vertices, VertexState state);

  Engine& engine_;
  std::string directory_;
  RunIdentity run_;
  CheckpointDirectory lock_;
  bool graph_is_input_ = false;  // then it serves as it is, and is never written
  bool has_graph_ = false;
  std::vector<std::uint64_t> iterations_;  // of the state files, newest first
  Iteration newest_;
};

}  // namespace rankfold::detail
