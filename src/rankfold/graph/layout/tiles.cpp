// Cache blocking of the adjacency matrix, as in compressed sparse blocks. An edge takes four bytes,
// but the layout suits only passes over all edges.

#include "rankfold/graph/layout/tiles.h"

#include <numeric>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/graph/layout/id_list.h"
#include "rankfold/memory/public/array.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

Array<VertexId> Tiles::build(Engine& engine, const Adjacency& graph, EdgeWeights weights,
                             CheckFit check) {
  edges_ = Array<std::uint32_t>(engine.pool, graph.edges() + look_ahead);
  has_weights_ = weights != EdgeWeights::none;
  if (has_weights_) weights_ = Array<double>(engine.pool, graph.edges());
  const std::uint64_t held = 4 * graph.edges() + 8 * weights_.size();
  const std::uint64_t total = graph.vertices.total();
  narrow<std::int32_t>(graph.vertices.count());
  // A table of all ids is quicker, where it is small beside the rank's edges.
  if (total <= std::min<std::uint64_t>(graph.edges(), INT32_MAX) &&
      held + 13 * total < engine.pool.share(shares::graph_with_id_table)) {
    std::uint32_t* edge = edges_.data();
    graph.scan_sources([&](std::span<const VertexId> sources) {
      edge = std::ranges::transform(sources, edge, [](VertexId id) {
               return static_cast<std::uint32_t>(id);
             }).out;
    });
    arrange(engine, graph, total, weights);
    return keep_used_ids(engine, total, check);
  }
  IdList neighbours(engine, total, graph.edges(), graph.scan_sources, held, check);
  neighbours.write_places(graph, edges_.data());
  arrange(engine, graph, neighbours.size(), weights);
  return std::move(neighbours).take_ids();
}

// Turns tiles over all ids into tiles over those in use. In tile order, both passes are sequential.
Array<VertexId> Tiles::keep_used_ids(Engine& engine, std::size_t ids, CheckFit check) {
  const Array<std::uint32_t> place(engine.pool, ids + (1 << 16));
  std::uint32_t* edge = edges_.data();
  for (const Tile& tile : tiles_) {
    std::uint32_t* const marks = &place[tile.first_neighbour];
    for (const std::uint32_t* end = edges_.data() + tile.end; edge != end; ++edge)
      marks[*edge >> 16] = 1;
  }
  std::exclusive_scan(place.begin(), place.end(), place.begin(), 0U);
  check(place[ids]);
  Array<VertexId> used(engine.pool, place[ids]);
  for (std::size_t id = 0; id < ids && place[id] < used.size(); ++id) used[place[id]] = id;

  edge = edges_.data();
  for (Tile& tile : tiles_) {
    const std::uint32_t* const places = &place[tile.first_neighbour];
    const std::uint32_t first = tile.first_neighbour = places[0];
    for (const std::uint32_t* end = edges_.data() + tile.end; edge != end; ++edge)
      *edge = (places[*edge >> 16] - first) << 16 | (*edge & 0xffff);
  }
  return used;
}

// A stable counting sort of each block of edges by the high bits of their neighbours. Buckets of
// a few cache lines are as good as a full sort: the processor's prefetcher can follow them.
void Tiles::arrange(Engine& engine, const Adjacency& graph, std::size_t neighbours,
                    EdgeWeights weights) {
  constexpr std::size_t tile_vertices = 1 << 16;
  const Array<std::uint32_t> block(
      engine.pool,
      std::min<std::uint64_t>({graph.edges(),
                               engine.pool.share(shares::tile_block) / (has_weights_ ? 12 : 4),
                               16 * mib}));
  const Array<double> block_weights(engine.pool, has_weights_ ? block.size() : 0);
  const Adjacency::NextWeights next_weights = has_weights_ ? graph.weights(weights)() : nullptr;
  const std::uint64_t* const ends = graph.edge_ends.data();
  std::vector<std::uint32_t> starts;
  std::size_t vertex = 0;
  for (std::uint64_t begin = 0; begin < graph.edges(); engine.comm.poll()) {
    while (ends[vertex] <= begin) ++vertex;
    const std::size_t first_vertex = vertex;
    const std::uint64_t end = std::min(
        begin + block.size(), ends[std::min(vertex + tile_vertices, graph.edge_ends.size()) - 1]);
    std::uint32_t* const edges = &edges_[begin];
    const std::size_t count = end - begin;
    const int shift =
        std::clamp(static_cast<int>(std::bit_width(neighbours / (count / 16 + 1))), 4, 16);

    starts.assign((neighbours >> shift) + 2, 0);
    std::copy_n(edges, count, block.begin());
    std::uint32_t* const next = starts.data();
    const std::uint32_t* const from = block.data();
    for (std::size_t i = 0; i < count; ++i) ++next[(from[i] >> shift) + 1];
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    if (has_weights_) {
      next_weights(block_weights.span().first(count));
      std::vector<std::uint32_t> ahead = starts;
      double* const to = &weights_[begin];
      for (std::size_t i = 0; i < count; ++i) {
        __builtin_prefetch(&to[ahead[from[std::min(i + 32, count - 1)] >> shift]], 1);
        to[ahead[from[i] >> shift]++] = block_weights[i];
      }
    }
    for (std::size_t i = 0;; ++vertex) {
      const auto offset = static_cast<std::uint32_t>(vertex - first_vertex);
      for (const std::size_t stop = std::min(ends[vertex], end) - begin; i < stop; ++i) {
        __builtin_prefetch(&next[from[std::min(i + 64, count - 1)] >> shift], 1);
        __builtin_prefetch(&edges[next[from[std::min(i + 32, count - 1)] >> shift]], 1);
        edges[next[from[i] >> shift]++] = from[i] << 16 | offset;
      }
      if (i == count) break;
    }
    for (std::size_t first = 0; first < neighbours; first += 1 << 16) {
      const std::uint64_t tile_end = begin + starts[std::min(first + 0xffff, neighbours) >> shift];
      if (tile_end == (tiles_.empty() ? 0 : tiles_.back().end)) continue;
      tiles_.push_back(
          {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(first_vertex), tile_end});
    }
    begin = end;
  }
}

}  // namespace rankfold::detail
