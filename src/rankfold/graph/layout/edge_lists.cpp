#include "rankfold/graph/layout/edge_lists.h"

#include <cmath>

#include "rankfold/base/public/integers.h"

namespace rankfold::detail {
namespace {

Adjacency::ScanSources without_own(const Ownership& vertices, const Adjacency::ScanSources& scan) {
  return [first = vertices.first(), own = vertices.count(), &scan](Adjacency::VisitSources visit) {
    std::vector<VertexId> others;
    scan([&](std::span<const VertexId> ids) {
      others.resize(ids.size());
      std::size_t count = 0;
      for (const VertexId id : ids) {
        others[count] = id;
        count += id - first < own ? 0U : 1U;
      }
      visit(std::span(others).first(count));
    });
  };
}

// So that all weights together, with each self-loop twice, stay below 2^62.
int exponent_for_weights(Engine& engine, const Adjacency& graph, EdgeWeights weights) {
  double most = 0;
  graph.for_each_edge(weights,
                      [&](std::size_t, VertexId, double weight) { most = std::max(most, weight); });
  int exponent = 0;
  std::frexp(std::bit_cast<double>(engine.comm.max(std::bit_cast<std::uint64_t>(most))), &exponent);
  return 61 - static_cast<int>(std::bit_width(engine.comm.sum(graph.edges()))) - exponent;
}

}  // namespace

PlaceNumbers::PlaceNumbers(Engine& engine, const Ownership& vertices, std::uint64_t edges,
                           const Adjacency::ScanSources& scan, CheckFit check)
    : first_(vertices.first()),
      own_(vertices.count()),
      ghosts_(engine, vertices.total(), edges, without_own(vertices, scan), engine.pool.leased(),
              check) {
  narrow<std::int32_t>(size());
}

EdgeLists list_edges(Engine& engine, const Adjacency& graph, const PlaceNumbers& numbers,
                     EdgeWeights weights, const Array<std::uint64_t>& loops) {
  const bool has_weights = weights != EdgeWeights::none;
  const int exponent = has_weights ? exponent_for_weights(engine, graph, weights) : 0;
  const std::size_t vertices = graph.vertices.count();
  EdgeLists lists(engine.pool, vertices, graph.edges(), has_weights);
  std::uint64_t count = 0;
  graph.for_each_edge(weights, [&](std::size_t vertex, VertexId source, double weight) {
    const std::uint32_t place = numbers.place_of(source);
    const auto whole =
        has_weights ? static_cast<std::uint64_t>(std::llround(std::ldexp(weight, exponent))) : 1;
    if (place == vertex) {
      if (loops.size() > 0) loops[vertex] += 2 * whole;
      return;
    }
    if (has_weights) lists.weights[count] = whole;
    lists.places[count++] = place;
    lists.starts[vertex + 1] = count;
  });
  // A vertex without edges ends where the one before it does.
  for (std::size_t v = 0; v < vertices; ++v)
    lists.starts[v + 1] = std::max(lists.starts[v], lists.starts[v + 1]);
  return lists;
}

}  // namespace rankfold::detail
