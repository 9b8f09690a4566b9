#pragma once

#include "rankfold/graph/adjacency.h"

namespace rankfold::detail {

// What a rank must hold at once during supersteps.
struct Footprint {
  std::uint64_t vertices;
  std::uint64_t edges;
  std::uint64_t shared;  // values that it sends or receives in a superstep
};

// Collective. Refuses a graph for which some rank needs more than its budget, going by `least`.
// The advice goes by `most`, so that following it works.
void require_fit(Engine& engine, std::size_t bytes_per_vertex, Footprint least, Footprint most);
[[noreturn]] void refuse_as_too_large(Engine& engine, std::size_t bytes_per_vertex, Footprint most);
// The most that is possible, given a rank's vertices and no more than `edges`.
Footprint largest_footprint(const Ownership& vertices, std::uint64_t edges, std::size_t ranks);

}  // namespace rankfold::detail
