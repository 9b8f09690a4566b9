#pragma once

#include "rankfold/graph/layout/memory_estimate.h"
#include "rankfold/graph/public/triangles.h"

namespace rankfold::detail {

// Collective. `graph` has every edge's reverse.
void count_triangles(Engine& engine, const GraphNeeds& needs, const Adjacency& graph,
                     const Array<Triangles>& around);

}  // namespace rankfold::detail
