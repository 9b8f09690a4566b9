#include "rankfold/graph/public/graph.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/engine/vector_sort.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

using namespace detail;

// Each id is asked for once, however many point at it, so that a popular vertex floods no rank.
Pointers::Pointers(Engine& engine, const Ownership& vertices, const Array<VertexId>& ids)
    : places_(engine.pool, ids.size()) {
  Array<VertexId> different;
  {
    const Array<Uint128> sorted(engine.pool, ids.size());
    for (std::size_t v = 0; v < ids.size(); ++v) {
      if (ids[v] >= vertices.total())
        throw Error("a vertex program points at a vertex that does not exist");
      sorted[v] = Uint128{ids[v]} << 64 | v;
    }
    vector_sort(sorted.span());
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      if (i == 0 || sorted[i] >> 64 != sorted[i - 1] >> 64) ++count;
      places_[static_cast<std::size_t>(sorted[i])] = count - 1;
    }
    different = Array<VertexId>(engine.pool, count);
  }
  for (std::size_t v = 0; v < ids.size(); ++v) different[places_[v]] = ids[v];
  contacts_ = Contacts(engine, vertices, std::move(different), [](std::uint64_t) {});
}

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
