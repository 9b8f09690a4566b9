#pragma once

#include <span>

#include "rankfold/graph/layout/ghost_vertices.h"

namespace rankfold::detail {

// For each of a rank's vertices, the ranks that have it among their ghost vertices.
class Mirrors {
 public:
  struct Mirror {
    std::uint32_t place;  // among that rank's ghost vertices
    std::uint32_t rank;
  };

  Mirrors() = default;
  Mirrors(Engine& engine, std::size_t vertices, GhostVertices& ghosts);  // collective

  std::span<const Mirror> of(std::size_t vertex) const {
    return {mirrors_.data() + starts_[vertex], mirrors_.data() + starts_[vertex + 1]};
  }

 private:
  Array<std::uint32_t> starts_;
  Array<Mirror> mirrors_;
};

}  // namespace rankfold::detail
