#pragma once

#include "rankfold/base/require.h"
#include "rankfold/graph/run/active_vertices.h"

namespace rankfold {

// This rank's active vertices. Checkpoints hold it beside the state.
class Frontier : Immovable {
 public:
  Frontier(detail::Engine& engine, std::size_t vertices)
      : vertices_(vertices), active_(engine, vertices) {}

  void add(std::size_t vertex) {
    detail::require(vertex < vertices_,
                    "a frontier holds places among this rank's vertices, not ids");
    active_.fresh().add(static_cast<std::uint32_t>(vertex));
  }
  void clear() { active_.clear(); }
  // In ascending order. It does not come to those that `visit` adds.
  template <std::invocable<std::size_t> Visit>
  void for_each(Visit visit) {
    active_.choose_all();
    for (const std::size_t vertex : active_.fresh().members()) visit(vertex);
  }

  detail::ActiveVertices& active() { return active_; }

 private:
  std::size_t vertices_;
  detail::ActiveVertices active_;
};

}  // namespace rankfold
