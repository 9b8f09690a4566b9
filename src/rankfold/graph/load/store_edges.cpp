// Turns sorted edges into compressed sparse rows, and merges repeated ones.

#include "rankfold/graph/load/store_edges.h"

#include <cmath>
#include <numeric>

#include "rankfold/base/raw_bytes.h"

namespace rankfold::detail {
namespace {

class SourceWriter {
 public:
  SourceWriter(Engine& engine, int source_bits, Adjacency& graph)
      : engine_(engine), source_bits_(source_bits), graph_(graph) {
    graph.edge_ends = Array<std::uint64_t>(engine.pool, graph.vertices.count());
  }

  // Uses up `edges`, which ascend.
  void add(std::span<std::uint64_t> edges) {
    const std::uint64_t before = sources_->size() / id_bytes_;
    std::uint64_t* const ends = graph_.edge_ends.data();
    const int bits = source_bits_;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      ends[edges[i] >> bits] = before + i + 1;
      edges[i] &= (std::uint64_t{1} << bits) - 1;
    }
    if (id_bytes_ == 4) {  // half the memory
      for (std::size_t i = 0; i < edges.size(); ++i)
        store(reinterpret_cast<char*>(edges.data()) + 4 * i, static_cast<std::uint32_t>(edges[i]));
    }
    sources_->append(bytes_of(edges.data(), edges.size()).substr(0, edges.size() * id_bytes_));
  }

  void finish() {
    sources_->seal();
    // A vertex without edges ends where the one before it does.
    std::inclusive_scan(graph_.edge_ends.begin(), graph_.edge_ends.end(), graph_.edge_ends.begin(),
                        [](auto a, auto b) { return std::max(a, b); });
    graph_.scan_sources = [sources = sources_, id_bytes = id_bytes_,
                           &comm = engine_.comm](Adjacency::VisitSources visit) {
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
  }

 private:
  Engine& engine_;
  int source_bits_;
  Adjacency& graph_;
  std::size_t id_bytes_ = graph_.vertices.total() <= UINT32_MAX ? 4 : 8;
  std::shared_ptr<Spool> sources_ = std::make_shared<Spool>(engine_.pool);
};

Adjacency::OpenWeights weights_in_spool(const std::shared_ptr<Spool>& weights) {
  if (!weights) return nullptr;
  weights->seal();
  return [weights] {
    const auto reader = std::make_shared<Spool::Reader>(*weights, Spool::Reader::keep);
    return [reader](std::span<double> to) {
      reader->copy_to(reinterpret_cast<char*>(to.data()), to.size_bytes());
    };
  };
}

}  // namespace

void store_edges(Engine& engine, EdgeBuckets<std::uint64_t>& buckets, Repeats repeats,
                 Adjacency& graph) {
  SourceWriter sources(engine, buckets.source_bits(), graph);
  std::optional<std::uint64_t> last;
  buckets.drain([&](std::span<std::uint64_t> edges) {
    if (repeats == Repeats::dropped) {
      const auto end = std::unique(edges.begin(), edges.end());
      const auto begin = edges.begin() + (edges.front() == last ? 1 : 0);
      last = end[-1];
      edges = {begin, end};
    }
    sources.add(edges);
  });
  sources.finish();
}

void store_edges(Engine& engine, EdgeBuckets<Uint128>& buckets, const GraphNeeds& needs,
                 Adjacency& graph) {
  SourceWriter sources(engine, buckets.source_bits(), graph);
  const auto spool_for = [&](EdgeWeights kind) {
    return needs.keeps(kind) ? std::make_shared<Spool>(engine.pool) : nullptr;
  };
  const std::shared_ptr<Spool> sums = spool_for(EdgeWeights::summed);
  const std::shared_ptr<Spool> least = spool_for(EdgeWeights::least);
  std::optional<std::uint64_t> last;
  double sum = 0;
  const auto end_edge = [&] {
    if (sums && std::isinf(sum))
      throw Error("overflow: the weights of a repeated edge add up to more than a double holds");
    if (sums && last) sums->append(bytes_of(&sum));
    sum = 0;
  };
  std::vector<std::uint64_t> different;
  buckets.drain([&](std::span<Uint128> edges) {
    for (const Uint128 weighted : edges) {
      const auto edge = static_cast<std::uint64_t>(weighted >> 64);
      const auto weight = std::bit_cast<double>(static_cast<std::uint64_t>(weighted));
      if (edge != last) {
        end_edge();
        last = edge;
        different.push_back(edge);
        if (least) least->append(bytes_of(&weight));
      }
      sum += weight;
      if (different.size() < 8 * kib) continue;
      sources.add(different);
      different.clear();
    }
  });
  end_edge();
  sources.add(different);
  sources.finish();
  graph.summed_weights = weights_in_spool(sums);
  graph.least_weights = weights_in_spool(least);
}

}  // namespace rankfold::detail
