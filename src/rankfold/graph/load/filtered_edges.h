#pragma once

#include "rankfold/engine/engine.h"
#include "rankfold/formats/graph/edge_list.h"
#include "rankfold/graph/public/graph_options.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective. Gives the sink the edges of a table whose rows meet the format's condition.
void read_filtered_edges(Engine& engine, Input& input, const GraphFormat& format, EdgeSink& sink,
                         Observer& observer);

}  // namespace rankfold::detail
