#pragma once

#include <vector>

#include "rankfold/graph/adjacency.h"

namespace rankfold {

// A rank's edges, laid out for the cache. A tile joins up to 65,536 neighbours to up to 65,536
// vertices, so an edge is two 16-bit offsets. The vertices' side stays in the cache while the
// neighbours' side streams past in order. The loop has no branch that depends on a degree.
//
// Every vertex meets its sources in order of their ids, however the tiles fall. That is why
// floating-point sums do not depend on the ranks.
class Tiles {
 public:
  // Also returns the different sources, ascending; edges refer to places in that list.
  Array<VertexId> build(Engine& engine, const Adjacency& graph, FunctionRef<void(std::uint64_t neighbours)> check);

  // Calls `visit(neighbours[i], vertices[j])` for each edge.
  template <class Neighbour, class Vertex, class Visit>
  void for_each_edge(Neighbour* neighbours, Vertex* vertices, Visit visit) const {
    const std::uint32_t* edge = edges_.data();
    for (const Tile& tile : tiles_) {
      Neighbour* const from = neighbours + tile.first_neighbour;
      Vertex* const to = vertices + tile.first_vertex;
      const std::uint32_t* const end = edges_.data() + tile.end;
#pragma GCC unroll 4
      for (; edge != end; ++edge) {
        __builtin_prefetch(from + (edge[look_ahead] >> 16));
        visit(from[*edge >> 16], to[*edge & 0xffff]);
      }
    }
  }

 private:
  static constexpr std::size_t look_ahead = 128;  // edges; the array is that much longer

  struct Tile {
    std::uint32_t first_neighbour;
    std::uint32_t first_vertex;
    std::uint64_t end;
  };
  void arrange(Engine& engine, const Adjacency& graph, std::size_t neighbours);

  Array<std::uint32_t> edges_;
  std::vector<Tile> tiles_;
};

}  // namespace rankfold
