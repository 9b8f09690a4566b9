#include "rankfold/graph/load/symmetrize.h"

#include "rankfold/engine/shuffle.h"
#include "rankfold/graph/load/balance.h"
#include "rankfold/graph/load/store_edges.h"

namespace rankfold::detail {
namespace {

// Each vertex's edges in both directions; those that leave it are told from a sample.
SortedNames with_edge_counts(Engine& engine, Adjacency& graph) {
  constexpr std::uint64_t one_in = 17;
  const Array<std::uint32_t> sampled(engine.pool, graph.vertices.count());
  Shuffle shuffle(engine, [&, first = graph.vertices.first()](std::string_view arrived) {
    for_each_item<VertexId>(arrived, [&](VertexId source) { ++sampled[source - first]; });
  });
  std::size_t next = 0;
  graph.scan_sources([&](std::span<const VertexId> sources) {
    for (; next < sources.size(); next += one_in) {
      shuffle.add(graph.vertices.owner_of(sources[next]),
                  [&](Bytes& out) { out.append_fixed(sources[next]); });
    }
    next -= sources.size();
    shuffle.consumed(sources.size_bytes() / one_in);
  });
  shuffle.finish();

  SortedNames counted{std::make_unique<LocalPairs>(engine)};
  counted.names->start_own_segment();
  Observer no_observer;
  std::size_t v = 0;
  graph.names->scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& name) {
    const std::uint64_t edges = graph.edges_into(v) + one_in * sampled[v];
    counted.names->add<std::uint64_t>(name.key, edges);
    counted.edges += edges;
    ++v;
  });
  return counted;
}

}  // namespace

Adjacency symmetrize(Engine& engine, Adjacency graph) {
  if (graph.is_symmetric) return graph;
  Adjacency both;
  balance(engine, with_edge_counts(engine, graph), both);
  EdgeBuckets<std::uint64_t> buckets(engine, both.vertices);
  Shuffle shuffle(engine, [&](std::string_view arrived) { buckets.add_all(arrived); });
  const auto send = [&](VertexId from, VertexId to) {
    const auto addressed = buckets.address(from, to);
    shuffle.add(addressed.owner, [&](Bytes& out) { out.append_fixed(addressed.edge); });
  };
  std::uint64_t sent = 0;
  graph.for_each_edge([&, first = graph.vertices.first()](std::size_t v, VertexId source) {
    send(source, first + v);
    send(first + v, source);
    if (++sent % 4096 == 0) shuffle.consumed(64 * kib);
  });
  shuffle.finish();
  graph = Adjacency();
  store_edges(engine, buckets, Repeats::kept, both);
  return both;
}

}  // namespace rankfold::detail
