#include "rankfold/graph/layout/memory_estimate.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// Collective. For the rank that needs most.
std::uint64_t budget_for(Engine& engine, const GraphNeeds& needs, MemoryEstimate held) {
  const EdgeViews& views = needs.views;
  std::uint64_t bytes = (8 + needs.bytes_per_vertex) * held.vertices;
  const auto add = [&](std::uint64_t per_vertex, std::uint64_t per_edge, std::uint64_t per_shared) {
    bytes += per_vertex * held.vertices + per_edge * held.edges +
             (per_shared + (engine.grid ? 16 : 0)) * held.shared;
  };
  const std::uint64_t edge = needs.has_weights() ? 12 : 4;
  if (views.tiles) add(0, edge, 16);
  if (views.out_edges) add(32, edge, 16 + std::max<std::uint64_t>(8, needs.state_bytes));
  if (views.neighbours) add(0, 4, 24);
  if (views.triangles) add(20, 12, 64);
  const bool has_lists = views.lists != EdgeViews::Kind::none;
  if (has_lists) add(32, edge + needs.bytes_per_edge, 24 + needs.bytes_per_vertex / 2);
  const PoolShare share = views.out_edges || views.triangles || has_lists || needs.has_weights()
                              ? shares::graph_beside_shuffle
                              : shares::graph;
  return engine.comm.max(shares::pool.whole_for(share.whole_for(bytes)));
}

[[noreturn]] void refuse_as_too_large(Engine& engine, const GraphNeeds& needs, MemoryEstimate most,
                                      std::uint64_t most_of_one) {
  const std::uint64_t needed = budget_for(engine, needs, most);
  const std::uint64_t of_hub = engine.comm.max(most_of_one);
  const std::string start = fmt::format("the graph does not fit: it needs --memory {}M on {}",
                                        needed / mib + 1, show_count(engine.comm.ranks(), "rank"));
  if (budget_for(engine, needs, {0, of_hub, of_hub}) > engine.budget) {
    throw Error(fmt::format("{}. More ranks cannot help, since one holds all {} of its largest hub",
                            start, show_count(of_hub, "edge")));
  }
  // Neighbours shrink more slowly than a rank's share does, hence twice the ranks.
  throw Error(fmt::format("{}, or about {} ranks with {} each", start,
                          2 * engine.comm.ranks() * needed / engine.budget,
                          show_size(engine.budget)));
}

}  // namespace

MemoryEstimate largest_memory(const Ownership& vertices, std::uint64_t edges, std::size_t ranks) {
  const std::uint64_t received = std::min(vertices.total(), edges);
  return {vertices.count(), edges,
          received + std::min(vertices.count() * ranks, std::max(edges, vertices.total()))};
}

MemoryEstimate expected_memory(const Ownership& vertices, std::uint64_t edges, std::size_t ranks,
                               const GraphNeeds& needs) {
  const bool doubles = needs.views.neighbours || needs.views.lists != EdgeViews::Kind::none;
  return largest_memory(vertices, doubles ? 2 * edges : edges, ranks);
}

void require_fit(Engine& engine, const GraphNeeds& needs, MemoryEstimate least,
                 MemoryEstimate most) {
  if (budget_for(engine, needs, least) > engine.budget) refuse_as_too_large(engine, needs, most, 0);
}

FitCheck::FitCheck(Engine& engine, const GraphNeeds& needs, const Ownership& vertices,
                   std::uint64_t edges, std::uint64_t most_of_one)
    : engine_(engine),
      needs_(needs),
      most_(largest_memory(vertices, edges, engine.comm.ranks())),
      most_of_one_(most_of_one) {}

void FitCheck::operator()(std::optional<std::uint64_t> shared) const {
  if (engine_.comm.any(!shared) ||
      budget_for(engine_, needs_, {most_.vertices, most_.edges, shared.value_or(0)}) >
          engine_.budget)
    refuse_as_too_large(engine_, needs_, most_, most_of_one_);
}

}  // namespace rankfold::detail
