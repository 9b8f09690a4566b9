#include "rankfold/graph/sort_edges.h"

#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/graph/store_edges.h"

namespace rankfold::detail {
namespace {

template <class Edge, class Id>
void send_epoch(Engine& engine, EdgeCollector::Epoch& epoch, const Ownership& sorters,
                bool undirected, const EdgeBuckets<Edge>& buckets, Shuffle& shuffle) {
  constexpr bool has_weights = std::same_as<Edge, Uint128>;
  const Array<Id> ids(engine.pool, epoch.table_names + epoch.values);
  for (Spool::Reader reader(epoch.answers, Spool::Reader::drain); !reader.done();) {
    for_each_item<Answer>(reader.take_some(), [&](const Answer& answer) {
      ids[epoch.index_of(answer.number)] =
          static_cast<Id>(sorters.first_of(answer.sorter) + answer.position);
    });
  }

  const auto send_edge = [&](VertexId from, VertexId to, std::uint64_t weight) {
    const auto addressed = buckets.address(from, to);
    shuffle.add(addressed.owner, [&](Bytes& out) {
      if constexpr (has_weights) out.append_fixed(weight);
      out.append_fixed(addressed.edge);
    });
  };
  Spool::Reader of_weights(epoch.weights, Spool::Reader::drain);
  std::vector<std::uint64_t> weights;
  for (Spool::Reader reader(epoch.edges, Spool::Reader::drain); !reader.done();) {
    const std::string_view numbers = reader.take_some();
    const std::size_t count = numbers.size() / 4;
    if constexpr (has_weights) {
      weights.resize(count / 2);
      of_weights.copy_to(reinterpret_cast<char*>(weights.data()), numbers.size());
    }
    const auto id_at = [&](std::size_t i) -> const Id& {
      return ids[epoch.index_of(load<std::uint32_t>(numbers.data() + 4 * i))];
    };
    constexpr std::size_t ahead = 64;
    for (std::size_t i = 0; i < count; i += 2) {
      if (i + ahead < count) {
        __builtin_prefetch(&id_at(i + ahead));
        __builtin_prefetch(&id_at(i + ahead + 1));
      }

      const VertexId from = id_at(i);
      const VertexId to = id_at(i + 1);
      const std::uint64_t weight = has_weights ? weights[i / 2] : 0;
      send_edge(from, to, weight);
      if (undirected && from != to) send_edge(to, from, weight);
    }
    shuffle.consumed(numbers.size());
  }
}

template <class Edge, class Keeping>
void exchange_and_store(Engine& engine, EdgeCollector& collected, const Ownership& sorters,
                        const Keeping& keeping, Adjacency& graph) {
  EdgeBuckets<Edge> buckets(engine, graph.vertices);
  Shuffle shuffle(engine, [&](std::string_view arrived) { buckets.add_all(arrived); });
  for (EdgeCollector::Epoch& epoch : collected.epochs()) epoch.answers.seal();
  // Narrow ids halve a table that is read at random.
  const auto send = graph.vertices.total() <= UINT32_MAX ? send_epoch<Edge, std::uint32_t>
                                                         : send_epoch<Edge, std::uint64_t>;
  for (EdgeCollector::Epoch& epoch : collected.epochs())
    send(engine, epoch, sorters, collected.undirected(), buckets, shuffle);
  shuffle.finish();
  store_edges(engine, buckets, keeping, graph);
}

}  // namespace

void sort_edges(Engine& engine, EdgeCollector& collected, const Ownership& sorters,
                const GraphNeeds& needs, Adjacency& graph) {
  if (needs.has_weights())
    return exchange_and_store<Uint128>(engine, collected, sorters, needs, graph);
  exchange_and_store<std::uint64_t>(engine, collected, sorters, Repeats::dropped, graph);
}

}  // namespace rankfold::detail
