#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "rankfold/engine/local_pairs.h"
#include "rankfold/graph/public/edge_views.h"
#include "rankfold/graph/public/vertex.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// Each rank owns a range of the vertices.
class Ownership {
 public:
  Ownership() = default;
  Ownership(const std::vector<std::uint64_t>& counts, int rank);

  std::uint64_t total() const { return starts_.back(); }
  VertexId first() const { return starts_[rank_]; }
  std::size_t count() const { return starts_[rank_ + 1] - starts_[rank_]; }
  VertexId first_of(std::size_t rank) const { return starts_[rank]; }
  std::size_t owner_of(VertexId vertex) const {
    std::size_t owner = 0;  // a binary search without a branch to mispredict
    for (std::size_t left = starts_.size() - 1; left > 1; left -= left / 2) {
      owner += left / 2 * static_cast<std::size_t>(starts_[owner + left / 2] <= vertex);
    }
    return owner;
  }

 private:
  std::vector<VertexId> starts_{0, 0};
  std::size_t rank_ = 0;
};

// Ranks are balanced by their edges, and each vertex counts as this many.
inline constexpr std::uint64_t edges_per_vertex_cost = 4;

// A rank's vertices, and the edges that lead to them.
struct Adjacency {
  using VisitSources = FunctionRef<void(std::span<const VertexId>)>;
  using ScanSources = std::function<void(VisitSources)>;
  using NextWeights = std::function<void(std::span<double>)>;  // fills it, from edge to edge
  using OpenWeights = std::function<NextWeights()>;

  Ownership vertices;
  std::unique_ptr<LocalPairs> names;  // as keys, in order
  Array<std::uint64_t> edge_ends;  // a vertex's edges end here, and start where the last one's end
  // Gives the source of every edge, a chunk at a time. A vertex's sources ascend.
  ScanSources scan_sources;
  OpenWeights summed_weights = nullptr;  // null unless they were asked for
  OpenWeights least_weights = nullptr;
  bool is_symmetric = false;  // each edge is known to have its reverse

  std::uint64_t edges_into(std::size_t v) const {
    return edge_ends[v] - (v == 0 ? 0 : edge_ends[v - 1]);
  }
  std::uint64_t most_edges_into_one() const;
  OpenWeights weights(EdgeWeights kind) const {
    if (kind == EdgeWeights::none) return nullptr;
    return kind == EdgeWeights::summed ? summed_weights : least_weights;
  }
  // Calls `visit(vertex, source)` for each edge.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    std::size_t vertex = 0;
    std::uint64_t edge = 0;
    scan_sources([&](std::span<const VertexId> sources) {
      for (const VertexId source : sources) {
        while (edge_ends[vertex] == edge) ++vertex;
        ++edge;
        visit(vertex, source);
      }
    });
  }
  // Calls `visit(vertex, source, weight)`, with 1 if the kind is none.
  template <class Visit>
  void for_each_edge(EdgeWeights kind, Visit visit) const {
    if (kind == EdgeWeights::none)
      return for_each_edge(
          [&](std::size_t vertex, VertexId source) { visit(vertex, source, 1.0); });
    constexpr std::uint64_t at_once = 4096;
    const NextWeights next_weights = weights(kind)();
    std::vector<double> some(at_once);
    std::uint64_t edge = 0;
    for_each_edge([&](std::size_t vertex, VertexId source) {
      if (edge % at_once == 0)
        next_weights(std::span(some).first(std::min(at_once, edges() - edge)));
      visit(vertex, source, some[edge++ % at_once]);
    });
  }
  std::uint64_t edges() const {
    return edge_ends.size() == 0 ? 0 : edge_ends[edge_ends.size() - 1];
  }
};

// Collective. For the summary and the report.
void note_size(Engine& engine, const Adjacency& graph);

}  // namespace rankfold::detail
