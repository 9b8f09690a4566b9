#pragma once

#include "rankfold/graph/layout/adjacency.h"

namespace rankfold::detail {

// What a graph is loaded for.
struct GraphNeeds {
  EdgeViews views;
  std::size_t bytes_per_vertex = 0;  // of the program
  std::size_t state_bytes = 0;
  bool is_weighted = false;        // the input is
  bool is_stored = false;          // so it keeps both kinds of weights, if it has any
  std::size_t bytes_per_edge = 0;  // of the program

  EdgeWeights weights() const { return is_weighted ? views.weights : EdgeWeights::none; }
  bool has_weights() const { return weights() != EdgeWeights::none; }
  bool keeps(EdgeWeights kind) const { return has_weights() && (is_stored || weights() == kind); }
};

// What a rank must hold at once during supersteps.
struct MemoryEstimate {
  std::uint64_t vertices;
  std::uint64_t edges;
  std::uint64_t shared;  // values that it sends or receives in a superstep
};

// The most that is possible, given a rank's vertices and no more than `edges`.
MemoryEstimate largest_memory(const Ownership& vertices, std::uint64_t edges, std::size_t ranks);
// The same, before the edges have been given their reverses for the views that need those.
MemoryEstimate expected_memory(const Ownership& vertices, std::uint64_t edges, std::size_t ranks,
                               const GraphNeeds& needs);

// Collective. Refuses a graph if the lower estimate `least` exceeds some rank's budget. The message
// advises a budget by the upper estimate `most`, so that following it works.
void require_fit(Engine& engine, const GraphNeeds& needs, MemoryEstimate least,
                 MemoryEstimate most);

// Collective. Is told how many values a rank would send and receive, or nothing if they were too
// many to count, and refuses the graph if need be.
using CheckFit = FunctionRef<void(std::optional<std::uint64_t> shared)>;

// A CheckFit for a rank that holds `edges`, of which `most_of_one` belong to one vertex.
class FitCheck {
 public:
  FitCheck(Engine& engine, const GraphNeeds& needs, const Ownership& vertices, std::uint64_t edges,
           std::uint64_t most_of_one);
  void operator()(std::optional<std::uint64_t> shared) const;

 private:
  Engine& engine_;
  GraphNeeds needs_;
  MemoryEstimate most_;
  std::uint64_t most_of_one_;
};

}  // namespace rankfold::detail
