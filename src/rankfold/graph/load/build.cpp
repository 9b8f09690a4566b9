// Builds the distributed graph: a sample sort of the names gives dense ids, and a one-dimensional
// partition by incoming edges gives each rank a range of them.

#include "rankfold/graph/load/build.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/graph/load/balance.h"
#include "rankfold/graph/load/sort_edges.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// Each rank's `edges` go to the next that has a name.
std::uint64_t pass_edges_on(Comm& comm, bool has_names, std::uint64_t edges) {
  return ask_root(comm, std::pair(has_names, edges), [](const auto& all) {
    std::vector<std::uint64_t> received;
    std::uint64_t carried = 0;
    for (const auto& [takes, passed] : all) {
      received.push_back(takes ? carried : 0);
      carried = (takes ? 0 : carried) + passed;
    }
    return received;
  });
}

// Every rank may use a hub's name, so one name can span ranks. It belongs to the last of them. For
// the others its position is one past their own names, which makes the same id.
SortedNames number_vertices(Engine& engine, EdgeCollector& collected) {
  const Splitters splitters(collected.uses(), nothing_together);
  const auto sorter = sample_sort(collected.uses(), splitters);
  SortedNames sorted{std::make_unique<LocalPairs>(engine)};
  sorted.names->start_own_segment();
  // With many epochs, a spool that is open for each would fill the pool.
  auto& epochs = collected.epochs();
  Sorter by_epoch(engine, engine.pool.share(shares::epoch_sorter));
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    if (epochs.size() == 1) return epochs[0].answers.append(arrived);
    for_each_item<NameLocation>(arrived, [&](const NameLocation& answer) {
      by_epoch.add(bytes_of(&answer.epoch), bytes_of(&answer));
    });
  });
  const auto rank = static_cast<std::uint32_t>(engine.comm.rank());
  std::string name;
  std::size_t position = 0;
  std::uint64_t edges_of_next = 0;
  EncodedPair record;
  for (bool more = sorter->next(record); more; ++position) {
    name = record.key;
    std::uint64_t edges = 0;
    for (; more && record.key == name; more = sorter->next(record)) {
      const auto use = decode_value<NameUse>(record.value);
      const NameLocation answer{use.epoch, use.number, rank, narrow<std::uint32_t>(position)};
      shuffle.add(use.rank, [&](Bytes& out) { out.append(bytes_of(&answer)); });
      edges += use.edges;
    }
    if (!more && splitters.goes_on_past_this_rank(name)) {
      edges_of_next = edges;
      break;
    }
    sorted.names->add<std::uint64_t>(name, edges);
    sorted.edges += edges;
    if (position % 1024 == 0) shuffle.consumed(32 * kib);
  }
  shuffle.finish();
  sorted.more_for_first = pass_edges_on(engine.comm, sorted.names->count() > 0, edges_of_next);
  sorted.edges += sorted.more_for_first;
  for (Spool* open = &epochs[0].answers; by_epoch.next(record); open->append(record.value)) {
    Spool* const wanted = &epochs[load<std::uint32_t>(record.key.data())].answers;
    if (wanted != open && open->size() > 0) open->seal();
    open = wanted;
  }
  return sorted;
}

}  // namespace

Adjacency build_adjacency(Engine& engine, EdgeCollector& collected, const GraphNeeds& needs) {
  Adjacency graph;
  std::optional<Phase> phase(std::in_place, engine.report, "number vertices");
  // A graph that is far too large is refused before any sorting, on an estimate.
  const std::uint64_t names_each = collected.estimate_names() / engine.comm.ranks();
  const std::uint64_t edges_each = engine.comm.sum(collected.edges()) / engine.comm.ranks();
  const Ownership generous(
      std::vector<std::uint64_t>(engine.comm.ranks(), names_each + names_each / 2),
      engine.comm.rank());
  require_fit(engine, needs, {names_each - names_each / 5, 0, 0},
              expected_memory(generous, edges_each + edges_each / 4, engine.comm.ranks(), needs));

  SortedNames sorted = number_vertices(engine, collected);
  const Ownership sorters(engine.comm.all_gather(sorted.names->count()), engine.comm.rank());
  const std::uint64_t edges = balance(engine, std::move(sorted), graph);
  // Other views divide the vertices afresh.
  if (!needs.views.ignore_direction()) {
    require_fit(engine, needs, {graph.vertices.count(), 0, 0},
                expected_memory(graph.vertices, edges + edges / 32, engine.comm.ranks(), needs));
  }

  phase.emplace(engine.report, "sort edges");
  sort_edges(engine, collected, sorters, needs, graph);
  return graph;
}

}  // namespace rankfold::detail
