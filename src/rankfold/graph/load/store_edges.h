#pragma once

#include "rankfold/graph/layout/memory_estimate.h"
#include "rankfold/graph/load/edge_buckets.h"

namespace rankfold::detail {

// Both give `graph`, which has its vertices, the buckets' edges. Those are in spools, and can
// spill.

enum class Repeats { dropped, kept };
void store_edges(Engine& engine, EdgeBuckets<std::uint64_t>& buckets, Repeats repeats,
                 Adjacency& graph);
// A repeated edge's weights are added from the least upward, so their sum depends on them alone.
void store_edges(Engine& engine, EdgeBuckets<Uint128>& buckets, const GraphNeeds& needs,
                 Adjacency& graph);

}  // namespace rankfold::detail
