#include "rankfold/graph/footprint.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// Collective. For the rank that needs most.
std::uint64_t budget_for(Engine& engine, std::size_t bytes_per_vertex, Footprint held) {
  const std::uint64_t bytes_per_shared = engine.grid ? 32 : 16;
  const std::uint64_t bytes =
      4 * held.edges + (8 + bytes_per_vertex) * held.vertices + bytes_per_shared * held.shared;
  return engine.comm.max(shares::pool.whole_for(shares::graph.whole_for(bytes)));
}

}  // namespace

Footprint largest_footprint(const Ownership& vertices, std::uint64_t edges, std::size_t ranks) {
  const std::uint64_t received = std::min(vertices.total(), edges);
  return {vertices.count(), edges,
          received + std::min(vertices.count() * ranks, std::max(edges, vertices.total()))};
}

void require_fit(Engine& engine, std::size_t bytes_per_vertex, Footprint least, Footprint most) {
  if (budget_for(engine, bytes_per_vertex, least) > engine.budget)
    refuse_as_too_large(engine, bytes_per_vertex, most);
}

void refuse_as_too_large(Engine& engine, std::size_t bytes_per_vertex, Footprint most) {
  const std::uint64_t needed = budget_for(engine, bytes_per_vertex, most);
  // Neighbours shrink more slowly than a rank's share does, hence twice the ranks.
  throw Error(fmt::format(
      "the graph does not fit: it needs --memory {}M on {}, or about {} ranks with {} each",
      needed / mib + 1, show_count(engine.comm.ranks(), "rank"),
      2 * engine.comm.ranks() * needed / engine.budget, show_size(engine.budget)));
}

}  // namespace rankfold::detail
