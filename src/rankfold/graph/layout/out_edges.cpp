#include "rankfold/graph/layout/out_edges.h"

#include <numeric>

#include "rankfold/base/public/integers.h"

namespace rankfold::detail {

OutEdges::OutEdges(Engine& engine, const Adjacency& graph, EdgeWeights weights, CheckFit check)
    : engine_(engine) {
  narrow<std::int32_t>(graph.vertices.count());
  IdList sources(engine, graph.vertices.total(), graph.edges(), graph.scan_sources, 0, check);
  transpose(graph, sources, weights);
  arrivals_ = VertexSet(engine.pool, sources.size());
  GhostVertices ghosts(engine, graph.vertices, std::move(sources).take_ids(), check);
  mirrors_ = Mirrors(engine, graph.vertices.count(), ghosts);
  shuffle_.emplace(engine, [this](std::string_view items) { receive_.value()(items); });
}

// A counting sort.
void OutEdges::transpose(const Adjacency& graph, const IdList& sources, EdgeWeights weights) {
  starts_ = Array<std::uint64_t>(engine_.pool, sources.size() + 2);
  std::vector<std::uint32_t> places;
  const auto scan_places = [&](auto visit) {
    graph.scan_sources([&](std::span<const VertexId> ids) {
      places.assign(ids.size() + 2 * look_ahead, 0);
      sources.write_places(ids, places.data());
      visit(ids.size());
    });
  };
  scan_places([&](std::size_t count) {
    std::uint64_t* const counts = starts_.data() + 2;
    for (std::size_t i = 0; i < count; ++i) {
      __builtin_prefetch(&counts[places[i + 2 * look_ahead]], 1);
      ++counts[places[i]];
    }
  });
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());

  const bool has_weights = weights != EdgeWeights::none;
  targets_ = Array<std::uint32_t>(engine_.pool, graph.edges() + look_ahead);
  weights_ = Array<double>(engine_.pool, has_weights ? graph.edges() : 0);
  const Adjacency::NextWeights next_weights = has_weights ? graph.weights(weights)() : nullptr;
  std::vector<double> some_weights;
  std::uint64_t* const next = starts_.data() + 1;
  std::uint32_t vertex = 0;
  std::uint64_t edge = 0;
  scan_places([&](std::size_t count) {
    some_weights.resize(has_weights ? count : 0);
    if (has_weights) next_weights(some_weights);
    for (std::size_t i = 0; i < count; ++i, ++edge) {
      __builtin_prefetch(&next[places[i + 2 * look_ahead]], 1);
      const std::uint64_t soon = next[places[i + look_ahead]];
      __builtin_prefetch(&targets_[soon], 1);
      if (has_weights) __builtin_prefetch(&weights_[soon], 1);
      while (graph.edge_ends[vertex] == edge) ++vertex;
      const std::uint64_t at = next[places[i]]++;
      targets_[at] = vertex;
      if (has_weights) weights_[at] = some_weights[i];
    }
  });
}

}  // namespace rankfold::detail
