#include "rankfold/graph/layout/neighbour_lists.h"

#include "rankfold/graph/layout/id_list.h"

namespace rankfold::detail {

NeighbourLists::NeighbourLists(Engine& engine, const Adjacency& graph, CheckFit check)
    : comm_(engine.comm), ends_(engine.pool, graph.vertices.count()) {
  std::ranges::copy(graph.edge_ends, ends_.begin());
  IdList neighbours(engine, graph.vertices.total(), graph.edges(), graph.scan_sources, 0, check);
  places_ = Array<std::uint32_t>(engine.pool, graph.edges() + look_ahead);
  neighbours.write_places(graph, places_.data());
  ghosts_ = GhostVertices(engine, graph.vertices, std::move(neighbours).take_ids(), check);
  room_ = Array<std::uint64_t>(engine.pool, graph.most_edges_into_one());
}

}  // namespace rankfold::detail
