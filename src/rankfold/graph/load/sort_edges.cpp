// Translates each edge from local numbers to global ids, and shuffles it to the owner of its
// target.

#include "rankfold/graph/load/sort_edges.h"

#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/graph/load/store_edges.h"

namespace rankfold::detail {
namespace {

// Each chunk of edges goes through short loops, whose misses in the cache can overlap: from
// numbers to ids, from those to owners and edges, and into the shuffle.
template <class Edge>
class EdgeSender {
 public:
  EdgeSender(Engine& engine, const EdgeBuckets<Edge>& buckets, Shuffle& shuffle, bool undirected)
      : engine_(engine), buckets_(buckets), shuffle_(shuffle), undirected_(undirected) {}

  template <class Id>
  void send(EdgeCollector::Epoch& epoch, const Ownership& sorters) {
    const Array<Id> ids(engine_.pool, epoch.table_names + epoch.values);
    for (Spool::Reader reader(epoch.answers, Spool::Reader::drain); !reader.done();) {
      for_each_item<NameLocation>(reader.take_some(), [&](const NameLocation& answer) {
        ids[epoch.index_of(answer.number)] =
            static_cast<Id>(sorters.first_of(answer.sorter) + answer.position);
      });
    }

    Spool::Reader of_weights(epoch.weights, Spool::Reader::drain);
    std::vector<Id> ends;
    for (Spool::Reader reader(epoch.edges, Spool::Reader::drain); !reader.done();) {
      const std::string_view numbers = reader.take_some(16 * kib);
      ends.resize(numbers.size() / 4);
      const Id* const table = ids.data();
      Id* const to = ends.data();
      for (std::size_t i = 0; i < ends.size(); ++i)
        to[i] = static_cast<Id>(epoch.index_of(load<std::uint32_t>(numbers.data() + 4 * i)));
      for (std::size_t i = 0; i < ends.size(); ++i) {
        __builtin_prefetch(table + to[std::min(i + 96, ends.size() - 1)]);
        to[i] = table[to[i]];
      }
      if constexpr (has_weights) {
        weights_.resize(ends.size() / 2);
        of_weights.copy_to(reinterpret_cast<char*>(weights_.data()), numbers.size());
      }
      send_edges(std::span<const Id>(ends));
      shuffle_.consumed(numbers.size());
    }
  }

 private:
  static constexpr bool has_weights = std::same_as<Edge, Uint128>;

  template <class Id>
  void send_edges(std::span<const Id> ends) {
    edges_.resize(ends.size());
    owners_.resize(ends.size());
    std::size_t count = 0;
    const auto add = [&, edges = edges_.data(), owners = owners_.data(), &buckets = buckets_](
                         VertexId from, VertexId to, std::size_t i) {
      const auto addressed = buckets.address(from, to);
      owners[count] = static_cast<std::uint32_t>(addressed.owner);
      if constexpr (has_weights) {
        edges[count++] = Uint128{addressed.edge} << 64 | weights_[i / 2];
      } else {
        edges[count++] = addressed.edge;
      }
    };
    for (std::size_t i = 0; i < ends.size(); i += 2) add(ends[i], ends[i + 1], i);
    for (std::size_t i = 0; i < ends.size() && undirected_; i += 2) {
      if (ends[i] != ends[i + 1]) add(ends[i + 1], ends[i], i);
    }
    shuffle_.add_each(std::span<const Edge>(edges_.data(), count), owners_.data());
  }

  Engine& engine_;
  const EdgeBuckets<Edge>& buckets_;
  Shuffle& shuffle_;
  bool undirected_;
  std::vector<std::uint64_t> weights_;
  std::vector<Edge> edges_;
  std::vector<std::uint32_t> owners_;
};

template <class Edge, class Keeping>
void exchange_and_store(Engine& engine, EdgeCollector& collected, const Ownership& sorters,
                        const Keeping& keeping, Adjacency& graph) {
  EdgeBuckets<Edge> buckets(engine, graph.vertices);
  Shuffle shuffle(engine, [&](std::string_view arrived) { buckets.add_all(arrived); });
  for (EdgeCollector::Epoch& epoch : collected.epochs()) epoch.answers.seal();
  EdgeSender<Edge> sender(engine, buckets, shuffle, collected.undirected());
  for (EdgeCollector::Epoch& epoch : collected.epochs()) {
    // Narrow ids halve a table that is read at random.
    graph.vertices.total() <= UINT32_MAX ? sender.template send<std::uint32_t>(epoch, sorters)
                                         : sender.template send<std::uint64_t>(epoch, sorters);
  }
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
