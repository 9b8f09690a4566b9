// Sends each edge to the owner of its source too, and sorts what arrives.

#include "rankfold/graph/load/symmetrize.h"

#include "rankfold/engine/shuffle.h"
#include "rankfold/graph/load/balance.h"
#include "rankfold/graph/load/store_edges.h"
#include "rankfold/text/word_hash.h"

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

// `add(send, from, to, weight)` passes on what becomes of each edge.
template <class Edge, class Add>
void send_edges(Engine& engine, const Adjacency& graph, EdgeWeights weights,
                EdgeBuckets<Edge>& buckets, Add add) {
  Shuffle shuffle(engine, [&](std::string_view arrived) { buckets.add_all(arrived); });
  std::uint64_t sent = 0;
  graph.for_each_edge(
      weights, [&, first = graph.vertices.first()](std::size_t v, VertexId source, double weight) {
        add(source, first + v, [&](VertexId from, VertexId to) {
          const auto addressed = buckets.address(from, to);
          Edge edge = addressed.edge;
          if constexpr (sizeof edge > 8) edge = edge << 64 | std::bit_cast<std::uint64_t>(weight);
          shuffle.add(addressed.owner, [&](Bytes& out) { out.append_fixed(edge); });
        });
        if (++sent % 4096 == 0) shuffle.consumed(64 * kib);
      });
  shuffle.finish();
}

template <class Edge, class Keeping>
Adjacency in_both_directions(Engine& engine, Adjacency graph, EdgeWeights weights,
                             const Keeping& keeping) {
  Adjacency both;
  balance(engine, with_edge_counts(engine, graph), both);
  EdgeBuckets<Edge> buckets(engine, both.vertices);
  send_edges(engine, graph, weights, buckets, [&](VertexId from, VertexId to, auto send) {
    send(from, to);
    if (from != to || weights == EdgeWeights::none) send(to, from);
  });
  graph = Adjacency();
  store_edges(engine, buckets, keeping, both);
  return both;
}

}  // namespace

bool has_all_reverses(Engine& engine, const Adjacency& graph, EdgeWeights weights) {
  std::uint64_t difference = 0;
  graph.for_each_edge(
      weights, [&, first = graph.vertices.first()](std::size_t v, VertexId source, double weight) {
        const std::uint64_t hash =
            scrambled(scrambled(std::min(first + v, source) ^
                                std::bit_cast<std::uint64_t>(weight) * rolling_base) +
                      std::max(first + v, source));
        difference += source < first + v ? hash : (source == first + v ? 0 : 0 - hash);
      });
  return engine.comm.sum(difference) == 0;
}

Adjacency symmetrize(Engine& engine, Adjacency graph, const GraphNeeds& needs) {
  const bool merges = needs.views.lists == EdgeViews::Kind::undirected;
  if (graph.is_symmetric || (merges && has_all_reverses(engine, graph, needs.weights())))
    return graph;
  if (needs.has_weights())
    return in_both_directions<Uint128>(engine, std::move(graph), needs.weights(), needs);
  return in_both_directions<std::uint64_t>(engine, std::move(graph), EdgeWeights::none,
                                           merges ? Repeats::dropped : Repeats::kept);
}

Adjacency transpose(Engine& engine, const Adjacency& graph) {
  Adjacency reversed;
  reversed.vertices = graph.vertices;
  EdgeBuckets<std::uint64_t> buckets(engine, reversed.vertices);
  send_edges(engine, graph, EdgeWeights::none, buckets,
             [](VertexId from, VertexId to, auto send) { send(to, from); });
  store_edges(engine, buckets, Repeats::kept, reversed);
  return reversed;
}

}  // namespace rankfold::detail
