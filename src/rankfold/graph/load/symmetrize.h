#pragma once

#include "rankfold/graph/layout/adjacency.h"

namespace rankfold::detail {

// Collective. Gives each edge its reverse, so that one which had it already is there twice, unless
// the graph is known to be symmetric. The ranks' shares follow the edges in both directions.
Adjacency symmetrize(Engine& engine, Adjacency graph);

}  // namespace rankfold::detail
