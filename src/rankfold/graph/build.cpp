#include "rankfold/graph/build.h"

#include <map>
#include <numeric>

#include "rankfold/mapreduce/sample_sort.h"
#include "rankfold/mapreduce/shuffle.h"
#include "rankfold/mapreduce/vector_sort.h"

namespace rankfold {
namespace {

template <class T, class Visit>
void for_each_item(std::string_view bytes, Visit visit) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) visit(load<T>(bytes.data() + at));
}

// Tells a name's user where the sort put it.
struct Answer {
  std::uint32_t epoch;
  std::uint32_t number;
  std::uint32_t sorter;
  std::uint32_t position;
};

// This rank's range of the sorted names, each with its count of edges as the value.
struct SortedNames {
  std::unique_ptr<Records> names;
  std::uint64_t edges = 0;
};

SortedNames number_vertices(Engine& engine, EdgeCollector& collected) {
  const auto sorter = sample_sort(collected.uses());
  SortedNames sorted{std::make_unique<Records>(engine)};
  sorted.names->start_own_segment();
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    for_each_item<Answer>(arrived, [&](const Answer& answer) { collected.epochs()[answer.epoch].answers.append(bytes_of(&answer)); });
  });
  const auto rank = static_cast<std::uint32_t>(engine.comm.rank());
  std::string name;
  std::size_t position = 0;
  Record record;
  for (bool more = sorter->next(record); more; ++position) {
    name = record.key;
    std::uint64_t edges = 0;
    for (; more && record.key == name; more = sorter->next(record)) {
      const auto use = decode_value<NameUse>(record.value);
      const Answer answer{use.epoch, use.number, rank, narrow<std::uint32_t>(position)};
      shuffle.add(use.rank, [&](Bytes& out) { out.append(bytes_of(&answer)); });
      edges += use.edges;
    }
    sorted.names->add<std::uint64_t>(name, edges);
    sorted.edges += edges;
    if (position % 1024 == 0) shuffle.consumed(32 * kib);
  }
  shuffle.finish();
  return sorted;
}

// Moves the names to the ranks that will own them. Returns how many edges, with repeats, follow.
std::uint64_t balance(Engine& engine, SortedNames sorted, Adjacency& graph) {
  Comm& comm = engine.comm;
  const std::uint64_t own_cost = sorted.edges + edges_per_vertex_cost * sorted.names->count();
  const std::uint64_t share = comm.sum(own_cost) / comm.ranks() + 1;
  std::uint64_t cost_before = comm.sum_before(own_cost);
  std::vector<std::uint64_t> vertices(comm.ranks());
  std::vector<std::uint64_t> edges(comm.ranks());
  std::map<int, Spool> by_sender;
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    by_sender.try_emplace(decode_value<int>(record_at(arrived.data()).value), engine.pool).first->second.append(arrived);
  });
  sorted.names->scan(Spool::Reader::drain, shuffle, [&](const Record& record) {
    const auto count = decode_value<std::uint64_t>(record.value);
    const std::size_t owner = cost_before / share;
    cost_before += count + edges_per_vertex_cost;
    ++vertices[owner];
    edges[owner] += count;
    shuffle.add(owner, [&](Bytes& out) { append_record<int>(out, record.key, comm.rank()); });
  });
  shuffle.finish();
  comm.sum(vertices);
  comm.sum(edges);
  graph.vertices = Ownership(vertices, comm.rank());
  graph.names = std::make_unique<Records>(engine);
  graph.names->start_own_segment();
  for (auto& entry : by_sender) {
    Spool::Reader reader(entry.second, Spool::Reader::drain);
    for (Record record; reader.next(record);) graph.names->add_raw(record.key, "");
  }
  graph.names->seal();
  return edges[static_cast<std::size_t>(comm.rank())];
}

// An edge is one number: its target's index on its owner, and below that its source's id.
class EdgeSorter {
 public:
  EdgeSorter(Engine& engine, const Ownership& vertices)
      : engine_(engine), vertices_(vertices), source_bits_(static_cast<int>(std::bit_width(vertices.total()))) {
    const auto target_bits = static_cast<int>(std::bit_width(vertices.count()));
    if (source_bits_ + target_bits > 64 || source_bits_ > id_bits) throw Error("the graph has too many vertices for so few ranks");
    const std::size_t most = std::clamp<std::size_t>(engine.pool.capacity() / 8 / engine.pool.block_bytes(), 2, 512);
    const int bucket_bits = std::clamp(target_bits - 8, 0, static_cast<int>(std::bit_width(most)) - 1);
    bucket_shift_ = std::min(63, source_bits_ + target_bits - bucket_bits);
    for (int i = 0; i < std::max(2, 1 << bucket_bits); ++i) buckets_.push_back(std::make_unique<Spool>(engine.pool));
  }

  void exchange(EdgeCollector& collected, const Ownership& sorters) {
    Shuffle shuffle(engine_, [this](std::string_view arrived) {
      for_each_item<std::uint64_t>(arrived, [this](std::uint64_t edge) { buckets_[edge >> bucket_shift_]->append(bytes_of(&edge)); });
    });
    for (EdgeCollector::Epoch& epoch : collected.epochs()) epoch.answers.seal();
    for (EdgeCollector::Epoch& epoch : collected.epochs()) send(epoch, sorters, collected.undirected(), shuffle);
    shuffle.finish();
    for (const auto& bucket : buckets_) bucket->seal();
  }

  // False if one bucket's different edges alone are too many for the budget.
  bool sort_into(Adjacency& graph) {
    std::uint64_t largest = 0;
    for (const auto& bucket : buckets_) largest = std::max(largest, bucket->size());
    const Array<std::uint64_t> edges(engine_.pool, std::min<std::uint64_t>(largest, engine_.pool.capacity() / 2) / 8);
    graph.edge_ends = Array<std::uint64_t>(engine_.pool, vertices_.count());
    const auto sources = std::make_shared<Spool>(engine_.pool);
    for (const auto& bucket : buckets_) {
      std::size_t count = 0;
      Spool::Reader reader(*bucket, Spool::Reader::drain);
      for (std::size_t left = bucket->size() / 8; left > 0;) {
        if (count > edges.size() / 8 * 7) return false;
        const std::size_t added = std::min(left, edges.size() - count);
        reader.copy_to(reinterpret_cast<char*>(&edges[count]), 8 * added);
        left -= added;
        vector_sort(edges.span().first(count + added));
        count = static_cast<std::size_t>(std::unique(edges.begin(), edges.begin() + count + added) - edges.begin());
        engine_.comm.poll();
      }
      const std::uint64_t before = sources->size() / 8;
      std::uint64_t* const ends = graph.edge_ends.data();
      const int bits = source_bits_;
      for (std::size_t i = 0; i < count; ++i) {
        ends[edges[i] >> bits] = before + i + 1;
        edges[i] &= (std::uint64_t{1} << bits) - 1;
      }
      sources->append(bytes_of(edges.data(), count));
    }
    sources->seal();
    // A vertex without edges ends where the one before it does.
    std::inclusive_scan(graph.edge_ends.begin(), graph.edge_ends.end(), graph.edge_ends.begin(), [](auto a, auto b) { return std::max(a, b); });
    graph.scan_sources = [sources, &comm = engine_.comm](Adjacency::VisitSources visit) {
      for (Spool::Reader reader(*sources, Spool::Reader::keep); !reader.done(); comm.poll()) {
        const std::string_view block = reader.take_some();
        visit({reinterpret_cast<const VertexId*>(block.data()), block.size() / 8});
      }
    };
    return true;
  }

 private:
  static constexpr int id_bits = 40;  // the owner stands above them

  void send(EdgeCollector::Epoch& epoch, const Ownership& sorters, bool undirected, Shuffle& shuffle) {
    const Array<std::uint64_t> placed(engine_.pool, epoch.names);
    for (Spool::Reader reader(epoch.answers, Spool::Reader::drain); !reader.done();) {
      for_each_item<Answer>(reader.take_some(), [&](const Answer& answer) {
        const VertexId id = sorters.first_of(answer.sorter) + answer.position;
        placed[answer.number] = vertices_.owner_of(id) << id_bits | id;
      });
    }
    const auto send_edge = [&](std::uint64_t from, std::uint64_t to) {
      constexpr std::uint64_t id_mask = (std::uint64_t{1} << id_bits) - 1;
      const std::size_t owner = to >> id_bits;
      const std::uint64_t edge = ((to & id_mask) - vertices_.first_of(owner)) << source_bits_ | (from & id_mask);
      shuffle.add(owner, [edge](Bytes& out) { out.append_fixed(edge); });
    };
    std::array<std::uint64_t, 1024> ends;
    for (Spool::Reader reader(epoch.edges, Spool::Reader::drain); !reader.done();) {
      const std::string_view numbers = reader.take_some(4 * ends.size());
      std::size_t count = 0;  // a loop of its own lets the cache misses overlap
      for_each_item<std::uint32_t>(numbers, [&](std::uint32_t number) { ends[count++] = placed[number]; });
      for (std::size_t i = 0; i < count; i += 2) {
        send_edge(ends[i], ends[i + 1]);
        if (undirected) send_edge(ends[i + 1], ends[i]);
      }
      if (++steps_ % 8 == 0) shuffle.consumed(32 * kib);
    }
  }

  Engine& engine_;
  const Ownership& vertices_;
  int source_bits_;
  int bucket_shift_;
  std::size_t steps_ = 0;
  std::vector<std::unique_ptr<Spool>> buckets_;
};

}  // namespace

Adjacency build_adjacency(Engine& engine, EdgeCollector& collected, std::size_t bytes_per_vertex) {
  Adjacency graph;
  std::optional<Phase> phase(std::in_place, engine.report, "number vertices");
  collected.finish();
  SortedNames sorted = number_vertices(engine, collected);
  const Ownership sorters(engine.comm.all_gather(sorted.names->count()), engine.comm.rank());
  const std::uint64_t most_edges = balance(engine, std::move(sorted), graph);
  const Footprint most = largest_footprint(graph.vertices, most_edges, engine.comm.ranks());
  require_fit(engine, bytes_per_vertex, {graph.vertices.count(), 0, 0}, most);

  phase.emplace(engine.report, "sort edges");
  EdgeSorter sorter(engine, graph.vertices);
  sorter.exchange(collected, sorters);
  if (engine.comm.any(!sorter.sort_into(graph))) require_fit(engine, bytes_per_vertex, {0, engine.budget, 0}, {most.vertices, 4 * most.edges, most.shared});
  return graph;
}

}  // namespace rankfold
