#pragma once

#include "jobs.h"

namespace jobs {

// Weakly connected components by FastSV (Zhang, Azad and Hu, 2020). Each vertex points at a parent.
// Trees hook onto the smallest grandparent among their neighbours while paths are halved, so the
// supersteps grow with the logarithm of a path's length. In the end all point at their smallest id.
struct Parents {
  using State = VertexId;
  static constexpr std::size_t bytes_per_vertex = 80;
  Graph& graph;
  Array<VertexId> grandparent = graph.array<VertexId>();
  Array<VertexId> next = graph.array<VertexId>();

  explicit Parents(Graph& given) : graph(given) {}

  void start(const Array<VertexId>& parent) const {
    for (std::size_t v = 0; v < graph.size(); ++v) parent[v] = graph.id_of(v);
  }

  double step(const Array<VertexId>& parent) {
    const auto smaller = [](VertexId a, VertexId b) { return std::min(a, b); };
    Pointers parents = graph.point_at(parent);
    parents.gather(parent, grandparent);
    std::ranges::copy(grandparent, next.begin());
    graph.pull(grandparent, next, smaller);
    graph.pull_backward(grandparent, next, UINT64_MAX, smaller);
    parents.scatter(next, next, UINT64_MAX, smaller);
    const double moved = graph.sum([&](std::size_t v) { return parent[v] != next[v] ? 1.0 : 0.0; });
    std::ranges::copy(next, parent.begin());
    return moved;
  }
};

}  // namespace jobs
