#pragma once

#include "rankfold/graph/layout/adjacency.h"
#include "rankfold/graph/layout/memory_estimate.h"
#include "rankfold/graph/load/edge_collector.h"

namespace rankfold::detail {

// Collective. Numbers the vertices by sorting their names, balances the ranks, and sends each edge
// to its target's owner, where repeats are dropped. Refuses a graph whose supersteps would not fit.
Adjacency build_adjacency(Engine& engine, EdgeCollector& collected, const GraphNeeds& needs);

}  // namespace rankfold::detail
