#pragma once

#include <memory>
#include <vector>

#include "rankfold/base/public/integers.h"
#include "rankfold/graph/layout/adjacency.h"
#include "rankfold/memory/spool.h"

namespace rankfold::detail {

// Sorts the edges that a rank has been sent, however many there are.
//
// An edge is one number: its target's index on its owner, and below that its source's id. With a
// weight it is the upper half of a Uint128, whose lower half is the weight's bits.
template <class Edge>
class EdgeBuckets : Immovable {
 public:
  EdgeBuckets(Engine& engine, const Ownership& vertices);

  struct Addressed {
    std::size_t owner;
    std::uint64_t edge;
  };
  Addressed address(VertexId from, VertexId to) const {
    const std::size_t owner = vertices_.owner_of(to);
    return {owner, (to - vertices_.first_of(owner)) << source_bits_ | from};
  }

  void add_all(std::string_view edges) {
    for (const char* edge = edges.data(); edge != edges.data() + edges.size();
         edge += sizeof(Edge)) {
      const auto names = load<std::uint64_t>(edge + sizeof(Edge) - 8);
      buckets_[names >> bucket_shift_]->append({edge, sizeof(Edge)});
    }
  }

  // Gives them all in ascending order, a chunk at a time.
  void drain(FunctionRef<void(std::span<Edge>)> take);
  int source_bits() const { return source_bits_; }

 private:
  void drain(Spool& edges, std::span<Edge> room, FunctionRef<void(std::span<Edge>)> take);

  Engine& engine_;
  const Ownership& vertices_;
  int source_bits_;
  int bucket_shift_;
  std::vector<std::unique_ptr<Spool>> buckets_;
};

extern template class EdgeBuckets<std::uint64_t>;
extern template class EdgeBuckets<Uint128>;

}  // namespace rankfold::detail
