#include "rankfold/graph/load/balance.h"

#include <map>

#include "rankfold/engine/shuffle.h"

namespace rankfold::detail {

std::uint64_t balance(Engine& engine, SortedNames sorted, Adjacency& graph) {
  Comm& comm = engine.comm;
  const std::uint64_t own_cost = sorted.edges + edges_per_vertex_cost * sorted.names->count();
  const std::uint64_t share = comm.sum(own_cost) / comm.ranks() + 1;
  std::uint64_t cost_before = comm.sum_before(own_cost);
  std::vector<std::uint64_t> vertices(comm.ranks());
  std::vector<std::uint64_t> edges(comm.ranks());
  std::map<int, Spool> by_sender;
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    by_sender.try_emplace(decode_value<int>(pair_at(arrived.data()).value), engine.pool)
        .first->second.append(arrived);
  });
  sorted.names->scan(Spool::Reader::drain, shuffle, [&](const EncodedPair& record) {
    const auto count = decode_value<std::uint64_t>(record.value) + sorted.more_for_first;
    sorted.more_for_first = 0;
    const std::size_t owner = cost_before / share;
    cost_before += count + edges_per_vertex_cost;
    ++vertices[owner];
    edges[owner] += count;
    shuffle.add(owner, [&](Bytes& out) { append_pair<int>(out, record.key, comm.rank()); });
  });
  shuffle.finish();
  comm.sum(vertices);
  comm.sum(edges);
  graph.vertices = Ownership(vertices, comm.rank());
  graph.names = std::make_unique<LocalPairs>(engine);
  graph.names->start_own_segment();
  for (auto& entry : by_sender) {
    Spool::Reader reader(entry.second, Spool::Reader::drain);
    for (EncodedPair record; reader.next(record);) graph.names->add_raw(record.key, "");
  }
  graph.names->seal();
  return edges[static_cast<std::size_t>(comm.rank())];
}

}  // namespace rankfold::detail
