#pragma once

#include "rankfold/graph/layout/adjacency.h"

namespace rankfold::detail {

// This rank's range of the sorted names, each with its count of edges as the value.
struct SortedNames {
  std::unique_ptr<LocalPairs> names;
  std::uint64_t edges = 0;
  std::uint64_t more_for_first = 0;  // the first name's edges that earlier ranks counted
};

// Collective. Moves the names to the ranks that will own them. Returns about how many edges, with
// repeats, follow.
std::uint64_t balance(Engine& engine, SortedNames sorted, Adjacency& graph);

}  // namespace rankfold::detail
