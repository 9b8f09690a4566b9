#pragma once

#include <optional>

#include "rankfold/graph/layout/memory_estimate.h"
#include "rankfold/graph/load/edge_feed.h"
#include "rankfold/graph/public/graph_options.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Any may be null, but there are edges in files or in a dataset.
struct GraphInputs {
  Input* edges;
  Input* vertices;
  Input* redirects;
  const EdgeFeed* dataset;
};

// Whether the input is a graph file that can be used as it is.
bool is_ready_graph(const GraphInputs& inputs, const GraphFormat& format);

// Collective. The reading of the edges is saved in `journal`, unless that is null.
Adjacency read_graph(Engine& engine, const GraphInputs& inputs, const GraphFormat& format,
                     const GraphNeeds& needs, Journal* journal);

}  // namespace rankfold::detail
