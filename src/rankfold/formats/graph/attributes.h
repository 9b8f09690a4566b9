#pragma once

// Edges as NetworkX writes them, each followed by a Python dictionary: a b {'weight': 0.5}

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

bool has_edge_attributes(const ShardReader& shard);

// The number under `name` in a row's attributes. Throws a BadRecord unless it can be a weight.
double weight_among_attributes(std::string_view row, std::string_view name);

}  // namespace rankfold::detail
