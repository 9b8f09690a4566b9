#pragma once

#include "rankfold/graph/layout/ghost_vertices.h"
#include "rankfold/graph/layout/tiles.h"

namespace rankfold::detail {

// Collective. The sum of the weights that leave each vertex, which does not depend on the ranks.
// `most_edges` is the most that leave any one.
Array<double> sum_out_weights(Engine& engine, std::size_t vertices, const Tiles& tiles,
                              GhostVertices& neighbours, std::uint64_t most_edges);

}  // namespace rankfold::detail
