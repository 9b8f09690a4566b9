// Builds the views of the edges that a vertex program has asked for, and the degrees.

#include "rankfold/graph/public/graph.h"

#include <fmt/format.h>

#include "rankfold/graph/layout/out_weights.h"
#include "rankfold/graph/run/count_triangles.h"

namespace rankfold {

using namespace detail;

Graph::Graph(Engine& engine, Adjacency adjacency, const GraphNeeds& needs)
    : engine_(engine),
      needs_(needs),
      vertices_(adjacency.vertices),
      names_(std::move(adjacency.names)) {
  const Phase phase(engine.report, "arrange edges");
  const EdgeViews& views = needs.views;
  if (views.lists != EdgeViews::Kind::none) {
    local_.emplace(engine, adjacency, needs);
  } else if (!views.tiles && !views.out_edges && !views.neighbours) {
    // A hub's edges only pass through. Of all edges, triangles keep at least a quarter.
    const std::uint64_t mean = engine.comm.sum(adjacency.edges()) / engine.comm.ranks();
    require_fit(engine, needs, {size(), mean / 4, 0},
                largest_memory(vertices_, mean, engine.comm.ranks()));
  } else {
    build_views(adjacency);
  }
  if (views.triangles) for_triangles_ = std::move(adjacency);
}

void Graph::build_views(Adjacency& adjacency) {
  const EdgeViews& views = needs_.views;
  const FitCheck check(engine_, needs_, vertices_, adjacency.edges(),
                       adjacency.most_edges_into_one());
  check(0);
  if (views.out_edges) out_edges_.emplace(engine_, adjacency, needs_.weights(), check);
  if (views.neighbours) neighbour_lists_.emplace(engine_, adjacency, check);
  if (!views.tiles) return;
  Array<VertexId> sources = tiles_.build(engine_, adjacency, needs_.weights(), check);
  adjacency = Adjacency();
  neighbours_ = GhostVertices(engine_, vertices_, std::move(sources), check);
}

void Graph::require_view(bool is_there, const char* call, const char* view) {
  if (is_there) return;
  throw Error(fmt::format(
      "{} needs `static constexpr EdgeViews views{{.{} = true}};` in the program", call, view));
}

LocalGraph& Graph::local() {
  if (local_) return *local_;
  throw Error("local() needs `.lists` in the program's `views`");
}

void Graph::require_weights() const {
  if (needs_.views.weights != EdgeWeights::none) return;
  throw Error(
      "a program that uses weights must say which in its `views`, as in `.weights = "
      "EdgeWeights::least`");
}

void Graph::for_each_name(FunctionRef<void(std::size_t, std::string_view)> visit) const {
  Observer no_observer;
  std::size_t v = 0;
  names_->scan(Spool::Reader::keep, no_observer,
               [&](const EncodedPair& name) { visit(v++, name.key); });
}

void Graph::count_triangles(const Array<Triangles>& around) {
  require(around.size() == size(), "the array comes from array()");
  require_view(needs_.views.triangles, "count_triangles()", "triangles");
  detail::count_triangles(engine_, needs_, for_triangles_, around);
}

Array<std::uint64_t> Graph::in_degrees() {
  Array<std::uint64_t> degrees = array<std::uint64_t>();
  tiles("in_degrees()")
      .for_each_edge(neighbours_.prepare<std::uint64_t>(), degrees.data(),
                     [](const std::uint64_t&, std::uint64_t& target) { ++target; });
  return degrees;
}

Array<std::uint64_t> Graph::out_degrees() {
  Array<std::uint64_t> degrees = array<std::uint64_t>();
  tiles("out_degrees()")
      .for_each_edge(neighbours_.prepare<std::uint64_t>(0), degrees.data(),
                     [](std::uint64_t& source, const std::uint64_t&) { ++source; });
  neighbours_.deliver(degrees.data(), std::plus{});
  return degrees;
}

Array<double> Graph::out_weights() {
  require_weights();
  Array<std::uint64_t> degrees = out_degrees();
  if (tiles_.has_weights()) {
    const std::uint64_t most = engine_.comm.max(size() == 0 ? 0 : std::ranges::max(degrees));
    degrees = {};
    return sum_out_weights(engine_, size(), tiles_, neighbours_, most);
  }
  Array<double> sums = array<double>();
  std::ranges::transform(degrees, sums.begin(),
                         [](std::uint64_t edges) { return static_cast<double>(edges); });
  return sums;
}

}  // namespace rankfold
