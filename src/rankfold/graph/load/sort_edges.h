#pragma once

#include "rankfold/graph/layout/adjacency.h"
#include "rankfold/graph/layout/memory_estimate.h"
#include "rankfold/graph/load/edge_collector.h"

namespace rankfold::detail {

// The reply to a NameUse: which rank sorted the name, and its position there.
struct NameLocation {
  std::uint32_t epoch;
  std::uint32_t number;
  std::uint32_t sorter;
  std::uint32_t position;
};

// Collective. Sends each edge to its target's owner, and gives `graph` the different ones.
// `sorters` says which names each rank sorted.
void sort_edges(Engine& engine, EdgeCollector& collected, const Ownership& sorters,
                const GraphNeeds& needs, Adjacency& graph);

}  // namespace rankfold::detail
