#pragma once

// Reverses edges. Everything is collective.

#include "rankfold/graph/layout/memory_estimate.h"

namespace rankfold::detail {

// With the same weights too. It compares sums of hashes.
bool has_all_reverses(Engine& engine, const Adjacency& graph, EdgeWeights weights);

// Gives each edge its reverse, and balances the ranks by both. For neighbours and triangles, an
// edge that had its reverse already is then there twice, unless the graph is known to be symmetric.
// For lists, the two become one, whose weight is their sum unless all edges had their reverses.
Adjacency symmetrize(Engine& engine, Adjacency graph, const GraphNeeds& needs);

// The same vertices, without names, and the reverse of each edge.
Adjacency transpose(Engine& engine, const Adjacency& graph);

}  // namespace rankfold::detail
