#pragma once

// Weakly connected components: each vertex with the first name in its component.
//
// The method is FastSV, a form of Shiloach-Vishkin, after a union-find on each rank. It takes a
// logarithmic number of rounds even on a long chain, where label propagation would take one for
// each edge.

#include "jobs.h"

namespace jobs {

// Weakly connected components by FastSV (Zhang, Azad and Hu, 2020). Each vertex points at a parent.
// Trees hook onto the smallest grandparent near them while paths are halved, so the rounds grow
// with the logarithm of a path's length. In the end all point at their smallest id. One pass over
// the edges finds what each rank can join alone, and the rounds then cost only what the vertices
// do.
struct Parents {
  using State = VertexId;
  static constexpr std::size_t bytes_per_vertex = 92;
  Graph& graph;
  Array<VertexId> grandparent = graph.array<VertexId>();
  Array<VertexId> next = graph.array<VertexId>();

  explicit Parents(Graph& given) : graph(given) {}

  void start(const Array<VertexId>& parent) const {
    for (std::size_t v = 0; v < graph.size(); ++v) parent[v] = graph.id_of(v);
  }

  // The state between rounds depends on the ranks, so one step takes them all.
  double step(const Array<VertexId>& parent) {
    Islands islands = graph.islands();
    islands.spread_least(parent, parent);
    while (hook_and_halve(islands, parent) > 0) std::ranges::copy(next, parent.begin());
    return 0;
  }

  // Returns how many get another parent in `next`.
  double hook_and_halve(Islands& islands, const Array<VertexId>& parent) {
    Pointers parents = graph.point_at(parent);
    parents.gather(parent, grandparent);
    std::ranges::copy(grandparent, next.begin());
    islands.spread_least(grandparent, next);
    parents.scatter(next, next, UINT64_MAX, [](VertexId a, VertexId b) { return std::min(a, b); });
    return graph.sum([&](std::size_t v) { return parent[v] != next[v] ? 1.0 : 0.0; });
  }
};

}  // namespace jobs
