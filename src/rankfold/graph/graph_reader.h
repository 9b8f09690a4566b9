#pragma once

#include <optional>

#include "rankfold/graph/adjacency.h"
#include "rankfold/graph/public/graph_options.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

struct GraphInputs {
  Input& edges;
  Input* vertices;
  Input* redirects;
};

// Whether the input is a graph file that can be used as it is.
bool is_ready_graph(const GraphInputs& inputs, const GraphFormat& format);

// Collective. The reading of the edges is saved in `journal`, unless that is null.
Adjacency read_graph(Engine& engine, const GraphInputs& inputs, const GraphFormat& format,
                     std::size_t bytes_per_vertex, Journal* journal);

}  // namespace rankfold::detail
