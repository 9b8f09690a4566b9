#pragma once

#include "rankfold/graph/adjacency.h"
#include "rankfold/graph/edge_collector.h"

namespace rankfold::detail {

// Tells a name's user where the sort put it.
struct Answer {
  std::uint32_t epoch;
  std::uint32_t number;
  std::uint32_t sorter;
  std::uint32_t position;
};

// Collective. Sends each edge to its target's owner, and gives `graph` the different ones.
// `sorters` says which names each rank sorted. False if some of this rank's edges cannot be held at
// once.
bool sort_edges(Engine& engine, EdgeCollector& collected, const Ownership& sorters,
                Adjacency& graph);

}  // namespace rankfold::detail
