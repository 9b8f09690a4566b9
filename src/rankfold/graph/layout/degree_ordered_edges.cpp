// Orients each edge from its end of lower degree to that of higher degree, for counting triangles.

#include "rankfold/graph/layout/degree_ordered_edges.h"

#include <numeric>

#include "rankfold/engine/shuffle.h"
#include "rankfold/engine/sort/vector_sort.h"

namespace rankfold::detail {
namespace {

// An edge, on its way to the end that may hold it.
struct OfferedEdge {
  VertexId higher_end;
  std::uint32_t lower_end;  // twice its index on its owner, plus 1 if the edge goes both ways
  std::uint32_t degree_of_higher_end;
};

// Calls `visit(vertex, neighbour, goes_both_ways)` once for each neighbour but the vertex itself.
template <class Visit>
void for_each_neighbour(const Adjacency& graph, Visit visit) {
  const VertexId first = graph.vertices.first();
  std::size_t vertex = 0;
  VertexId neighbour = first;
  bool is_twice = false;
  const auto end_run = [&] {
    if (neighbour != first + vertex) visit(vertex, neighbour, is_twice || graph.is_symmetric);
  };
  graph.for_each_edge([&](std::size_t v, VertexId source) {
    const bool repeats = v == vertex && source == neighbour;
    if (!repeats) end_run();
    vertex = v;
    neighbour = source;
    is_twice = repeats;
  });
  end_run();
}

// Degrees only order the vertices, so the very largest may count as equal.
std::uint32_t capped(std::uint64_t degree) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(degree, UINT32_MAX));
}

void collect_offers(Engine& engine, const Adjacency& graph, const Array<std::uint64_t>& degrees,
                    Spool& kept, std::uint64_t* counts) {
  const Ownership& vertices = graph.vertices;
  const VertexId first = vertices.first();
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    for_each_item<OfferedEdge>(arrived, [&](const OfferedEdge& offer) {
      const std::size_t lower_end = offer.lower_end / 2;
      if (std::pair(offer.degree_of_higher_end, offer.higher_end) <
          std::pair(capped(degrees[lower_end]), first + lower_end))
        return;
      kept.append(bytes_of(&offer));
      ++counts[lower_end];
    });
  });
  std::uint64_t sent = 0;
  for_each_neighbour(graph, [&](std::size_t v, VertexId neighbour, bool goes_both_ways) {
    const std::size_t owner = vertices.owner_of(neighbour);
    const auto index = static_cast<std::uint32_t>(neighbour - vertices.first_of(owner));
    const OfferedEdge offer{first + v, 2 * index + (goes_both_ways ? 1 : 0), capped(degrees[v])};
    shuffle.add(owner, [&](Bytes& out) { out.append_fixed(offer); });
    if (++sent % 4096 == 0) shuffle.consumed(64 * kib);
  });
  shuffle.finish();
}

}  // namespace

DegreeOrderedEdges::DegreeOrderedEdges(Engine& engine, const GraphNeeds& needs,
                                       const Adjacency& graph, const Array<Triangles>& around) {
  const auto vertices = static_cast<std::size_t>(narrow<std::int32_t>(graph.vertices.count()));
  const Array<std::uint64_t> degrees(engine.pool, vertices);
  for_each_neighbour(graph, [&](std::size_t v, VertexId, bool) { ++degrees[v]; });
  for (std::size_t v = 0; v < vertices; ++v) around[v] = {.neighbours = degrees[v]};

  Spool kept(engine.pool);
  starts = Array<std::uint64_t>(engine.pool, vertices + 2);
  collect_offers(engine, graph, degrees, kept, starts.data() + 2);
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  const std::uint64_t edges = kept.size() / sizeof(OfferedEdge);
  const auto scan_higher_ends = [&](Adjacency::VisitSources visit) {
    std::vector<VertexId> ids;
    for (Spool::Reader reader(kept, Spool::Reader::keep); !reader.done(); engine.comm.poll()) {
      ids.clear();
      for_each_item<OfferedEdge>(
          reader.take_some(), [&](const OfferedEdge& offer) { ids.push_back(offer.higher_end); });
      visit(ids);
    }
  };
  const FitCheck check(engine, needs, graph.vertices, edges, 0);
  check(0);
  const IdList& listed =
      higher_ends.emplace(engine, graph.vertices.total(), edges, scan_higher_ends,
                          needs.bytes_per_vertex * vertices, check);
  Array<VertexId> ids(engine.pool, listed.size());
  std::ranges::copy(listed.ids(), ids.begin());
  ghosts = GhostVertices(engine, graph.vertices, std::move(ids), check);
  order_higher_ends(engine, degrees);

  entries = Array<std::uint32_t>(engine.pool, edges);
  for (Spool::Reader reader(kept, Spool::Reader::drain); !reader.done(); engine.comm.poll()) {
    for_each_item<OfferedEdge>(reader.take_some(), [&](const OfferedEdge& offer) {
      entries[starts[offer.lower_end / 2 + 1]++] =
          2 * level_of_place[listed.place_of(offer.higher_end)] + offer.lower_end % 2;
    });
  }
  for (std::size_t v = 0; v < vertices; ++v)
    vector_sort(std::span(entries.data() + starts[v], entries.data() + starts[v + 1]));
}

void DegreeOrderedEdges::order_higher_ends(Engine& engine, const Array<std::uint64_t>& degrees) {
  const Array<std::uint64_t> order(engine.pool, ghosts.size());
  const std::uint64_t* const fetched = ghosts.fetch(degrees.data());
  for (std::size_t place = 0; place < order.size(); ++place)
    order[place] = std::uint64_t{capped(fetched[place])} << 32 | place;
  vector_sort(order.span());
  level_of_place = Array<std::uint32_t>(engine.pool, order.size());
  place_of_level = Array<std::uint32_t>(engine.pool, order.size());
  for (std::uint32_t level = 0; level < order.size(); ++level) {
    place_of_level[level] = static_cast<std::uint32_t>(order[level]);
    level_of_place[place_of_level[level]] = level;
  }
}

}  // namespace rankfold::detail
