#pragma once

#include "rankfold/graph/adjacency.h"
#include "rankfold/graph/edge_collector.h"
#include "rankfold/graph/footprint.h"

namespace rankfold::detail {

// Collective. Numbers the vertices by sorting their names, balances the ranks, and sends each edge
// to its target's owner, where repeats are dropped. Refuses a graph whose supersteps would not fit.
Adjacency build_adjacency(Engine& engine, EdgeCollector& collected, const GraphNeeds& needs);

}  // namespace rankfold::detail
