#include "rankfold/graph/public/graph.h"

#include "rankfold/graph/footprint.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

using namespace detail;

Graph::Graph(Engine& engine, Adjacency adjacency, std::size_t bytes_per_vertex)
    : engine_(engine), vertices_(adjacency.vertices), names_(std::move(adjacency.names)) {
  const Phase phase(engine.report, "arrange edges");
  const std::uint64_t edges = adjacency.edges();
  const Footprint most = largest_footprint(vertices_, edges, engine.comm.ranks());
  const auto check = [&](std::optional<std::uint64_t> shared) {
    if (engine.comm.any(!shared)) refuse_as_too_large(engine, bytes_per_vertex, most);
    require_fit(engine, bytes_per_vertex, {size(), edges, *shared}, most);
  };
  check(0);
  Array<VertexId> sources = tiles_.build(engine, adjacency, check);
  adjacency = Adjacency();
  neighbours_ = Contacts(engine, vertices_, std::move(sources), check);
}

Array<std::uint64_t> Graph::out_degrees() {
  Array<std::uint64_t> degrees = array<std::uint64_t>();
  tiles_.for_each_edge(neighbours_.prepare<std::uint64_t>(0), degrees.data(),
                       [](std::uint64_t& source, const std::uint64_t&) { ++source; });
  neighbours_.deliver(degrees.data(), std::plus{});
  return degrees;
}

}  // namespace rankfold
