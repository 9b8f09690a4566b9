#pragma once

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Throws an Error that names a graph format which would otherwise pass for a list of edges.
void refuse_other_graph_formats(const ShardReader& shard);

// Whether KONECT's first line says that the edges go both ways.
bool is_declared_symmetric(const ShardReader& shard);

}  // namespace rankfold::detail
