#include "rankfold/graph/sort_edges.h"

#include <numeric>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/vector_sort.h"
#include "rankfold/memory/public/array.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// An edge is one number: its target's index on its owner, and below that its source's id.
class EdgeSorter {
 public:
  EdgeSorter(Engine& engine, const Ownership& vertices)
      : engine_(engine),
        vertices_(vertices),
        source_bits_(static_cast<int>(std::bit_width(vertices.total()))) {
    const auto target_bits = static_cast<int>(std::bit_width(vertices.count()));
    if (source_bits_ + target_bits > 64)
      throw Error("the graph has too many vertices for so few ranks");
    const std::size_t most = std::clamp<std::size_t>(
        engine.pool.share(shares::open_edge_buckets) / engine.pool.block_bytes(), 2, 512);
    const int bucket_bits =
        std::clamp(target_bits - 8, 0, static_cast<int>(std::bit_width(most)) - 1);
    bucket_shift_ = std::min(63, source_bits_ + target_bits - bucket_bits);
    for (int i = 0; i < std::max(2, 1 << bucket_bits); ++i)
      buckets_.push_back(std::make_unique<Spool>(engine.pool));
  }

  void exchange(EdgeCollector& collected, const Ownership& sorters) {
    Shuffle shuffle(engine_, [this](std::string_view arrived) {
      for (const char* edge = arrived.data(); edge != arrived.data() + arrived.size(); edge += 8)
        buckets_[load<std::uint64_t>(edge) >> bucket_shift_]->append({edge, 8});
    });
    for (EdgeCollector::Epoch& epoch : collected.epochs()) epoch.answers.seal();
    for (EdgeCollector::Epoch& epoch : collected.epochs()) {
      // Narrow ids halve a table that is read at random.
      (this->*(vertices_.total() <= UINT32_MAX ? &EdgeSorter::send<std::uint32_t>
                                               : &EdgeSorter::send<std::uint64_t>))(
          epoch, sorters, collected.undirected(), shuffle);
    }
    shuffle.finish();
    for (const auto& bucket : buckets_) bucket->seal();
  }

  // False if one bucket's different edges alone are too many for the budget.
  bool sort_into(Adjacency& graph) {
    std::uint64_t largest = 0;
    for (const auto& bucket : buckets_) largest = std::max(largest, bucket->size());
    const Array<std::uint64_t> edges(
        engine_.pool,
        std::min<std::uint64_t>(largest, engine_.pool.share(shares::edge_sorter)) / 8);
    graph.edge_ends = Array<std::uint64_t>(engine_.pool, vertices_.count());
    const auto sources = std::make_shared<Spool>(engine_.pool);
    const bool narrow_ids = vertices_.total() <= UINT32_MAX;
    const std::size_t id_bytes = narrow_ids ? 4 : 8;
    for (const auto& bucket : buckets_) {
      std::size_t count = 0;
      Spool::Reader reader(*bucket, Spool::Reader::drain);
      for (std::size_t left = bucket->size() / 8; left > 0;) {
        if (count > edges.size() / 8 * 7) return false;
        const std::size_t added = std::min(left, edges.size() - count);
        reader.copy_to(reinterpret_cast<char*>(&edges[count]), 8 * added);
        left -= added;
        vector_sort(edges.span().first(count + added));
        count = static_cast<std::size_t>(std::unique(edges.begin(), edges.begin() + count + added) -
                                         edges.begin());
        engine_.comm.poll();
      }
      const std::uint64_t before = sources->size() / id_bytes;
      std::uint64_t* const ends = graph.edge_ends.data();
      const int bits = source_bits_;
      for (std::size_t i = 0; i < count; ++i) {
        ends[edges[i] >> bits] = before + i + 1;
        edges[i] &= (std::uint64_t{1} << bits) - 1;
      }
      if (narrow_ids) {  // half the memory
        for (std::size_t i = 0; i < count; ++i)
          store(reinterpret_cast<char*>(edges.data()) + 4 * i,
                static_cast<std::uint32_t>(edges[i]));
      }
      sources->append(bytes_of(edges.data(), count).substr(0, count * id_bytes));
    }
    sources->seal();
    // A vertex without edges ends where the one before it does.
    std::inclusive_scan(graph.edge_ends.begin(), graph.edge_ends.end(), graph.edge_ends.begin(),
                        [](auto a, auto b) { return std::max(a, b); });
    graph.scan_sources = [sources, id_bytes, &comm = engine_.comm](Adjacency::VisitSources visit) {
      std::vector<VertexId> ids;
      for (Spool::Reader reader(*sources, Spool::Reader::keep); !reader.done(); comm.poll()) {
        const std::string_view block = reader.take_some();
        const auto widen = [&](const auto* stored) {
          ids.assign(stored, stored + block.size() / id_bytes);
        };
        id_bytes == 4 ? widen(reinterpret_cast<const std::uint32_t*>(block.data()))
                      : widen(reinterpret_cast<const VertexId*>(block.data()));
        visit(ids);
      }
    };
    return true;
  }

 private:
  template <class Id>
  void send(EdgeCollector::Epoch& epoch, const Ownership& sorters, bool undirected,
            Shuffle& shuffle) {
    const Array<Id> ids(engine_.pool, epoch.table_names + epoch.values);
    for (Spool::Reader reader(epoch.answers, Spool::Reader::drain); !reader.done();) {
      for_each_item<Answer>(reader.take_some(), [&](const Answer& answer) {
        ids[epoch.index_of(answer.number)] =
            static_cast<Id>(sorters.first_of(answer.sorter) + answer.position);
      });
    }
    const auto send_edge = [&](VertexId from, VertexId to) {
      const std::size_t owner = vertices_.owner_of(to);
      const std::uint64_t edge = (to - vertices_.first_of(owner)) << source_bits_ | from;
      shuffle.add(owner, [edge](Bytes& out) { out.append_fixed(edge); });
    };
    for (Spool::Reader reader(epoch.edges, Spool::Reader::drain); !reader.done();) {
      const std::string_view numbers = reader.take_some();
      const std::size_t count = numbers.size() / 4;
      const auto id_at = [&](std::size_t i) -> const Id& {
        return ids[epoch.index_of(load<std::uint32_t>(numbers.data() + 4 * i))];
      };
      constexpr std::size_t ahead = 64;
      for (std::size_t i = 0; i < count; i += 2) {
        if (i + ahead < count) {
          __builtin_prefetch(&id_at(i + ahead));
          __builtin_prefetch(&id_at(i + ahead + 1));
        }
        send_edge(id_at(i), id_at(i + 1));
        if (undirected) send_edge(id_at(i + 1), id_at(i));
      }
      shuffle.consumed(numbers.size());
    }
  }

  Engine& engine_;
  const Ownership& vertices_;
  int source_bits_;
  int bucket_shift_;
  std::vector<std::unique_ptr<Spool>> buckets_;
};

}  // namespace

bool sort_edges(Engine& engine, EdgeCollector& collected, const Ownership& sorters,
                Adjacency& graph) {
  EdgeSorter sorter(engine, graph.vertices);
  sorter.exchange(collected, sorters);
  return sorter.sort_into(graph);
}

}  // namespace rankfold::detail
