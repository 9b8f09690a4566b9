#include "rankfold/graph/tiles.h"

#include <numeric>

#include "rankfold/mapreduce/vector_sort.h"

namespace rankfold {
namespace {

using Check = FunctionRef<void(std::uint64_t)>;

// Both ways list the different sources, and write each edge's place in that list.

// With a table of all ids. Only where that is small beside the rank's edges.
Array<VertexId> list_by_table(Engine& engine, const Adjacency& graph, std::uint32_t* edges, Check check) {
  const Array<std::uint32_t> place(engine.pool, graph.vertices.total());
  std::size_t count = 0;
  {
    const Array<std::uint8_t> used(engine.pool, place.size());
    std::uint32_t* edge = edges;
    graph.scan_sources([&edge, marks = used.data()](std::span<const VertexId> sources) {
      edge = std::ranges::transform(sources, edge, [](VertexId id) { return static_cast<std::uint32_t>(id); }).out;
      for (const VertexId id : sources) marks[id] = 1;
    });
    for (std::size_t id = 0; id < place.size(); ++id) place[id] = static_cast<std::uint32_t>(count += used[id]);
  }
  check(count);
  std::transform(edges, edges + graph.edges(), edges, [places = place.data()](std::uint32_t id) { return places[id] - 1; });
  Array<VertexId> ids(engine.pool, count);
  for (std::size_t id = place.size(); id-- > 0;) {
    if (place[id] > 0) ids[place[id] - 1] = id;
  }
  return ids;
}

Array<VertexId> list_by_sorting(Engine& engine, const Adjacency& graph, std::uint32_t* edges, Check check) {
  Array<VertexId> ids;
  {
    const Array<VertexId> seen(engine.pool, std::min<std::uint64_t>(graph.edges(), (engine.pool.capacity() / 8 * 7 - 4 * graph.edges()) / 20));
    std::size_t count = 0;
    bool overflowed = false;
    const auto compact = [&] {
      vector_sort(seen.span().first(count));
      count = static_cast<std::size_t>(std::unique(seen.begin(), seen.begin() + count) - seen.begin());
    };
    graph.scan_sources([&](std::span<const VertexId> sources) {
      for (const VertexId id : sources) {
        if (count == seen.size() && !overflowed) {
          compact();
          overflowed = count > seen.size() / 16 * 15;
        }
        if (!overflowed) seen[count++] = id;
      }
    });
    compact();
    check(overflowed ? engine.budget : count);
    ids = Array<VertexId>(engine.pool, count);
    std::copy_n(seen.begin(), count, ids.begin());
  }
  // A directory of the ids' high bits leaves a short search.
  const int shift = static_cast<int>(std::bit_width(graph.vertices.total() / (ids.size() / 2 + 1)));
  const Array<std::uint32_t> starts(engine.pool, (graph.vertices.total() >> shift) + 2);
  for (const VertexId id : ids) ++starts[(id >> shift) + 1];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  graph.scan_sources([&](std::span<const VertexId> sources) {
    for (const VertexId id : sources) {
      const VertexId* found = std::lower_bound(ids.begin() + starts[id >> shift], ids.begin() + starts[(id >> shift) + 1], id);
      *edges++ = static_cast<std::uint32_t>(found - ids.begin());
    }
  });
  return ids;
}

}  // namespace

Array<VertexId> Tiles::build(Engine& engine, const Adjacency& graph, Check check) {
  edges_ = Array<std::uint32_t>(engine.pool, graph.edges() + look_ahead);
  const std::uint64_t total = graph.vertices.total();
  const bool dense = total <= std::min<std::uint64_t>(graph.edges(), UINT32_MAX) && 4 * graph.edges() + 13 * total < engine.pool.capacity() / 4 * 3;
  Array<VertexId> ids = (dense ? list_by_table : list_by_sorting)(engine, graph, edges_.data(), check);
  narrow<std::int32_t>(std::max(ids.size(), graph.vertices.count()));
  arrange(engine, graph, ids.size());
  return ids;
}

// A stable counting sort of each block of edges by the high bits of their neighbours. Buckets of
// two cache lines are as good as a full sort: the processor's prefetcher can follow them.
void Tiles::arrange(Engine& engine, const Adjacency& graph, std::size_t neighbours) {
  constexpr std::size_t tile_vertices = 1 << 15;
  const Array<std::uint32_t> block(engine.pool, std::min<std::uint64_t>({graph.edges(), engine.pool.capacity() / 64, 16 * mib}));
  const std::uint64_t* const ends = graph.edge_ends.data();
  std::vector<std::uint32_t> starts;
  std::size_t vertex = 0;
  for (std::uint64_t begin = 0; begin < graph.edges(); engine.comm.poll()) {
    while (ends[vertex] <= begin) ++vertex;
    const std::size_t first_vertex = vertex;
    const std::uint64_t end = std::min(begin + block.size(), ends[std::min(vertex + tile_vertices, graph.edge_ends.size()) - 1]);
    std::uint32_t* const edges = &edges_[begin];
    const std::size_t count = end - begin;
    const int shift = std::clamp(static_cast<int>(std::bit_width(neighbours / (count / 4 + 1))), 4, 16);

    starts.assign((neighbours >> shift) + 2, 0);
    std::copy_n(edges, count, block.begin());
    std::uint32_t* const next = starts.data();
    const std::uint32_t* const from = block.data();
    for (std::size_t i = 0; i < count; ++i) ++next[(from[i] >> shift) + 1];
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    for (std::size_t i = 0;; ++vertex) {
      const auto offset = static_cast<std::uint32_t>(vertex - first_vertex);
      for (const std::size_t stop = std::min(ends[vertex], end) - begin; i < stop; ++i) edges[next[from[i] >> shift]++] = from[i] << 16 | offset;
      if (i == count) break;
    }
    for (std::size_t first = 0; first < neighbours; first += 1 << 16) {
      const std::uint64_t tile_end = begin + starts[std::min(first + 0xffff, neighbours) >> shift];
      if (tile_end == (tiles_.empty() ? 0 : tiles_.back().end)) continue;
      tiles_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(first_vertex), tile_end});
    }
    begin = end;
  }
}

}  // namespace rankfold
