#pragma once

#include "rankfold/graph/layout/adjacency.h"
#include "rankfold/output/output.h"

namespace rankfold::detail {

// Collective. A line for each vertex: its name, and then its targets'.
void write_adjacency_text(Engine& engine, Adjacency graph, Output& output);
// Collective. A row of source, target and any weight for each edge.
void write_edge_rows(Engine& engine, Adjacency graph, Output& output);

}  // namespace rankfold::detail
