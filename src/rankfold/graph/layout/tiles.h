#pragma once

#include <vector>

#include "rankfold/graph/layout/memory_estimate.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// A rank's edges, laid out for the cache. A tile joins up to 65,536 neighbours to up to 65,536
// vertices, so an edge is two 16-bit offsets. The vertices' side stays in the cache while the
// neighbours' side streams past in order. The loop has no branch that depends on a degree.
//
// Every vertex meets its sources in order of their ids, however the tiles fall. That is why
// floating-point sums do not depend on the ranks.
class Tiles {
 public:
  // Collective. Also returns the different sources, ascending; edges refer to places in that list.
  Array<VertexId> build(Engine& engine, const Adjacency& graph, EdgeWeights weights,
                        CheckFit check);
  bool has_weights() const { return has_weights_; }

  // Calls `visit(neighbours[i], vertices[j])` for each edge.
  template <class Neighbour, class Vertex, class Visit>
  void for_each_edge(Neighbour* neighbours, Vertex* vertices, Visit visit) const {
    const std::uint32_t* edge = edges_.data();
    for (const Tile& tile : tiles_) {
      const std::uint32_t* const end = edges_.data() + tile.end;
      for_each_in_tile(edge, end, neighbours + tile.first_neighbour, vertices + tile.first_vertex,
                       visit);
      edge = end;
    }
  }

  // Calls `visit(neighbours[i], vertices[j], weight)`. Without weights, each is 1.
  template <class Neighbour, class Vertex, class Visit>
  void for_each_weighted_edge(Neighbour* neighbours, Vertex* vertices, Visit visit) const {
    if (!has_weights_) {
      return for_each_edge(neighbours, vertices,
                           [visit](Neighbour& from, Vertex& to) { visit(from, to, 1.0); });
    }
    std::uint64_t begin = 0;
    for (const Tile& tile : tiles_) {
      for_each_in_tile(&edges_[begin], &edges_[tile.end], neighbours + tile.first_neighbour,
                       vertices + tile.first_vertex,
                       [visit, weight = &weights_[begin]](Neighbour& from, Vertex& to) mutable {
                         visit(from, to, *weight++);
                       });
      begin = tile.end;
    }
  }

 private:
  static constexpr std::size_t look_ahead = 512;  // edges; the array is that much longer

  template <class Neighbour, class Vertex, class Visit>
  [[gnu::noinline]] static void for_each_in_tile(const std::uint32_t* edge,
                                                 const std::uint32_t* end, Neighbour* from,
                                                 Vertex* to, Visit visit) {
    for (; end - edge >= 4; edge += 4) {
      __builtin_prefetch(edge + look_ahead);
      __builtin_prefetch(from + (edge[look_ahead / 2] >> 16));
      __builtin_prefetch(from + (edge[look_ahead / 2] >> 16) + 8);
      for (std::size_t i = 48; i < 52; ++i) __builtin_prefetch(to + (edge[i] & 0xffff));
      for (const std::uint32_t pair : {edge[0], edge[1], edge[2], edge[3]})
        visit(from[pair >> 16], to[pair & 0xffff]);
    }
    for (; edge != end; ++edge) visit(from[*edge >> 16], to[*edge & 0xffff]);
  }

  struct Tile {
    std::uint32_t first_neighbour;
    std::uint32_t first_vertex;
    std::uint64_t end;
  };
  Array<VertexId> keep_used_ids(Engine& engine, std::size_t ids, CheckFit check);
  void arrange(Engine& engine, const Adjacency& graph, std::size_t neighbours, EdgeWeights weights);

  Array<std::uint32_t> edges_;
  Array<double> weights_;  // in the same order
  bool has_weights_ = false;
  std::vector<Tile> tiles_;
};

}  // namespace rankfold::detail
