#pragma once

// A Matrix Market coordinate file as a graph: an entry is an edge from its row to its column.

#include "rankfold/formats/csv/delimited.h"
#include "rankfold/formats/graph/edge_list.h"

namespace rankfold::detail {

bool looks_like_matrix_market(const ShardReader& shard);

struct MatrixHeader {
  std::uint64_t order = 0;
  std::uint64_t entries = 0;
  bool symmetric = false;
  std::uint64_t data_start = 0;
  bool gives_weights = false;
};
// With `wants_weights`, refuses a matrix whose values cannot be any.
MatrixHeader read_matrix_header(const ShardReader& shard, bool wants_weights);

// Returns how many entries the shard has. The first shard also adds all the vertices.
std::uint64_t read_matrix_entries(ShardReader& shard, const MatrixHeader& header, EdgeSink& sink);

}  // namespace rankfold::detail
