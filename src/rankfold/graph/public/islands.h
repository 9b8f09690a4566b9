#pragma once

#include "rankfold/graph/layout/ghost_vertices.h"
#include "rankfold/graph/layout/tiles.h"

namespace rankfold {

// The groups of vertices that one rank's edges join, in either direction and over any distance.
// Which those are depends on the ranks, so a program goes on spreading until nothing changes.
// It takes up to 12 bytes a vertex. All is collective.
class Islands {
 public:
  Islands(detail::Engine& engine, const detail::Ownership& vertices, const detail::Tiles& tiles,
          detail::GhostVertices& neighbours);

  // Lowers each vertex's `into` to the least of the `values` on any island that it is on.
  void spread_least(const Array<std::uint64_t>& values, const Array<std::uint64_t>& into);

 private:
  detail::GhostVertices& neighbours_;
  Array<std::uint32_t> island_of_;  // each neighbour, and then each of this rank's vertices
  Array<std::uint64_t> least_;      // on each island
};

}  // namespace rankfold
