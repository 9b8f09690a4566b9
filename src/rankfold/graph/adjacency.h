#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "rankfold/engine/local_pairs.h"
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

  Ownership vertices;
  std::unique_ptr<LocalPairs> names;  // as keys, in order
  Array<std::uint64_t> edge_ends;  // a vertex's edges end here, and start where the last one's end
  // Gives the source of every edge, a stretch at a time. A vertex's sources ascend.
  std::function<void(VisitSources)> scan_sources;

  std::uint64_t edges() const {
    return edge_ends.size() == 0 ? 0 : edge_ends[edge_ends.size() - 1];
  }
};

// Collective. For the summary and the report.
void note_size(Engine& engine, const Adjacency& graph);

}  // namespace rankfold::detail
