#pragma once

#include <optional>

#include "rankfold/graph/layout/ghost_vertices.h"
#include "rankfold/graph/layout/id_list.h"
#include "rankfold/graph/public/triangles.h"

namespace rankfold::detail {

// Each pair of neighbours once, held by the one with fewer neighbours, or else with the lower id.
// So a hub holds next to nothing, and no list is longer than the root of twice all the edges.
struct DegreeOrderedEdges {
  // Collective. `graph` has every edge's reverse. Fills in each vertex's number of neighbours.
  DegreeOrderedEdges(Engine& engine, const GraphNeeds& needs, const Adjacency& graph,
                     const Array<Triangles>& around);

  std::span<const std::uint32_t> of(std::size_t vertex) const {
    return {entries.data() + starts[vertex], entries.data() + starts[vertex + 1]};
  }

  std::optional<IdList> higher_ends;  // the vertices that this rank's edges lead to
  GhostVertices ghosts;               // the same
  // A higher end's level is its place when they are sorted by degree.
  Array<std::uint32_t> level_of_place;
  Array<std::uint32_t> place_of_level;
  // Twice the higher end's level, plus 1 if the edge goes both ways. A vertex's entries ascend.
  Array<std::uint32_t> entries;
  Array<std::uint64_t> starts;

 private:
  void order_higher_ends(Engine& engine, const Array<std::uint64_t>& degrees);
};

}  // namespace rankfold::detail
