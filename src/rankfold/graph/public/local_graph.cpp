// Builds a rank's lists of neighbours, and whole copies of a part of the graph.

#include "rankfold/graph/public/local_graph.h"

#include <numeric>

#include "rankfold/graph/load/symmetrize.h"
#include "rankfold/memory/shares.h"

namespace rankfold {

using namespace detail;

namespace {

// Each rank has filled its own part of an array of zeros, and gets the others'.
template <class T>
void merge_parts(Comm& comm, const Array<T>& parts, std::size_t count) {
  constexpr std::size_t words_at_once = 64 * kib;
  const std::span all(reinterpret_cast<std::uint64_t*>(parts.data()), (count * sizeof(T) + 7) / 8);
  for (std::size_t at = 0; at < all.size(); at += words_at_once)
    comm.bitwise_or(all.subspan(at, std::min(words_at_once, all.size() - at)));
}

constexpr std::uint32_t left_out = UINT32_MAX;

}  // namespace

LocalGraph::LocalGraph(Engine& engine, const Adjacency& adjacency, const GraphNeeds& needs)
    : engine_(engine), vertices_(adjacency.vertices) {
  const bool has_direction = needs.views.lists == EdgeViews::Kind::directed;
  std::optional<Adjacency> reversed;
  if (has_direction && !has_all_reverses(engine, adjacency, EdgeWeights::none))
    reversed = transpose(engine, adjacency);
  const std::uint64_t edges_out = reversed ? reversed->edges() : 0;
  const FitCheck check(
      engine, needs, vertices_, adjacency.edges() + edges_out,
      std::max(adjacency.most_edges_into_one(), reversed ? reversed->most_edges_into_one() : 0));
  check(0);
  const auto scan_both = [&](Adjacency::VisitSources visit) {
    adjacency.scan_sources(visit);
    if (reversed) reversed->scan_sources(visit);
  };
  PlaceNumbers numbers(engine, vertices_, adjacency.edges() + edges_out, scan_both, check);
  loops_ = array<std::uint64_t>(size());
  in_ = list_edges(engine, adjacency, numbers, needs.weights(), loops_);
  if (reversed) {
    reversed_ = list_edges(engine, *reversed, numbers, EdgeWeights::none, {});
    out_ = &reversed_;
  }
  if (engine.comm.ranks() > 1) messenger_ = std::make_shared<Messenger>(engine);
  find_mirrors(std::move(numbers).take_ghosts(), check);
}

void LocalGraph::find_mirrors(Array<VertexId> ghosts, CheckFit check) {
  total_edges_ = sum(in_.starts[size()]);
  ghosts_ = array<VertexId>(ghosts.size());
  std::ranges::copy(ghosts, ghosts_.begin());
  GhostVertices exchange(engine_, vertices_, std::move(ghosts), check);
  mirrors_ = Mirrors(engine_, size(), exchange);
}

std::unique_ptr<LocalGraph> LocalGraph::copy(FunctionRef<bool(std::size_t)> keep,
                                             std::size_t bytes_per_vertex) {
  require(ids_of_copy_.size() == 0, "a copy is not copied");
  Comm& comm = engine_.comm;
  const auto fits = [&](std::uint64_t vertices, std::uint64_t edges) {
    const std::uint64_t bytes =
        vertices * (32 + bytes_per_vertex) + edges * (is_symmetric() ? 4 : 8);
    return !comm.any(vertices > INT32_MAX ||
                     engine_.pool.leased() + bytes > engine_.pool.share(shares::graph));
  };
  const Array<std::uint32_t> numbers = array<std::uint32_t>();
  std::uint64_t own = 0;
  for (std::size_t v = 0; v < size(); ++v)
    numbers[v] = keep(v) ? static_cast<std::uint32_t>(own++) : left_out;
  const std::uint64_t vertices = comm.sum(own);
  if (!fits(vertices, 0)) return nullptr;
  const auto before = static_cast<std::uint32_t>(comm.sum_before(own));
  for (std::uint32_t& number : numbers.span().first(size()))
    number += number == left_out ? 0 : before;
  share(numbers);

  const auto count_edges = [&](const EdgeLists& lists) {
    if (vertices == total_vertices()) return lists.starts[size()];
    std::uint64_t count = 0;
    for (std::size_t v = 0; v < size(); ++v) {
      for (const std::uint32_t place : numbers[v] == left_out ? Places() : lists.of(v))
        count += numbers[place] != left_out ? 1U : 0U;
    }
    return count;
  };
  const std::uint64_t edges_in = count_edges(in_);
  const std::uint64_t edges = comm.sum(edges_in);
  if (!fits(vertices, edges)) return nullptr;

  std::unique_ptr<LocalGraph> whole(new LocalGraph(engine_, Ownership({vertices}, 0), nullptr));
  whole->total_edges_ = edges;
  whole->loops_ = array<std::uint64_t>(vertices);
  whole->ids_of_copy_ = array<VertexId>(vertices);
  for (std::size_t v = 0; v < size(); ++v) {
    if (numbers[v] != left_out) whole->ids_of_copy_[numbers[v]] = id_of(v);
  }
  merge_parts(comm, whole->ids_of_copy_, vertices);
  whole->in_ = copy_of(in_, numbers, vertices, edges_in);
  if (is_symmetric()) return whole;
  whole->reversed_ = copy_of(*out_, numbers, vertices, count_edges(*out_));
  whole->out_ = &whole->reversed_;
  return whole;
}

EdgeLists LocalGraph::copy_of(const EdgeLists& lists, const Array<std::uint32_t>& numbers,
                              std::size_t vertices, std::uint64_t own_edges) const {
  Comm& comm = engine_.comm;
  const std::uint64_t edges = comm.sum(own_edges);
  std::uint64_t next = comm.sum_before(own_edges);
  EdgeLists whole(engine_.pool, vertices, edges, false);
  for (std::size_t v = 0; v < size(); ++v) {
    if (numbers[v] == left_out) continue;
    for (const std::uint32_t place : lists.of(v)) {
      if (numbers[place] != left_out) whole.places[next++] = numbers[place];
    }
    whole.starts[numbers[v] + 1] = next;
  }
  merge_parts(comm, whole.starts, vertices + 1);
  merge_parts(comm, whole.places, edges);
  return whole;
}

}  // namespace rankfold
