#include "rankfold/graph/layout/adjacency.h"

#include <fmt/format.h>

#include <numeric>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

Ownership::Ownership(const std::vector<std::uint64_t>& counts, int rank)
    : starts_(counts.size() + 1), rank_(static_cast<std::size_t>(rank)) {
  std::inclusive_scan(counts.begin(), counts.end(), starts_.begin() + 1);
}

std::uint64_t Adjacency::most_edges_into_one() const {
  std::uint64_t most = 0;
  for (std::size_t v = 0; v < edge_ends.size(); ++v) most = std::max(most, edges_into(v));
  return most;
}

void note_size(Engine& engine, const Adjacency& graph) {
  engine.report.counter("vertices") = graph.vertices.count();
  engine.report.counter("edges") = graph.edges();
  engine.report.note(fmt::format("{} vertices and {}", show_count(graph.vertices.total()),
                                 show_count(engine.comm.sum(graph.edges()), "edge")));
}

}  // namespace rankfold::detail
