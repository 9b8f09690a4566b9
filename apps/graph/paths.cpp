// Single-source shortest paths: the distance to each vertex that the source leads to.
//
// The methods are top-down breadth-first search for hops, and delta-stepping for weights. A
// superstep costs only its active edges, but a graph of large diameter needs many supersteps.

#include <cmath>

#include "jobs.h"

namespace jobs {

// Breadth-first search: each step goes one edge further from those that the last step reached.
struct Hops {
  using State = std::uint64_t;
  static constexpr State unreached = UINT64_MAX;
  Graph& graph;
  std::string origin;

  Hops(Graph& given, std::string name) : graph(given), origin(std::move(name)) {}

  void start(const Array<State>& hops, Frontier& active) const {
    std::ranges::fill(hops, unreached);
    if (const auto v = graph.own(graph.find(origin))) {
      hops[*v] = 0;
      active.add(*v);
    }
  }
  void step(const Array<State>& hops, Frontier& active) const {
    graph.push_to_new(active, hops, [](State from, State& to) {
      to = from + 1;
      return true;
    });
  }
};

// Shortest paths: a vertex whose distance has fallen offers it to its targets, the nearest first.
// Rounding never turns a shorter start into a longer sum, so the order cannot change the result.
struct Distances {
  using State = double;  // NaN while it is unreached, which tells that from an overflow
  static constexpr EdgeViews views{.out_edges = true, .weights = EdgeWeights::least};
  Graph& graph;
  std::string origin;

  Distances(Graph& given, std::string name) : graph(given), origin(std::move(name)) {}

  void start(const Array<double>& distance, Frontier& active) const {
    std::ranges::fill(distance, NAN);
    if (const auto v = graph.own(graph.find(origin))) {
      distance[*v] = 0;
      active.add(*v);
    }
  }
  void step(const Array<double>& distance, Frontier& active) const {
    graph.push_nearest(active, distance, [](double from, double& to, double weight) {
      if (from + weight >= to) return false;
      to = from + weight;
      return true;
    });
  }
};

}  // namespace jobs

using namespace jobs;

namespace {

bool is_reached(const std::string& name, double distance) {
  if (std::isinf(distance))
    throw Error("overflow: the distance to " + excerpt(name) + " is more than a double holds");
  return !std::isnan(distance);
}

struct Paths {
  static constexpr About about{
      "paths", "Find the distances from one vertex, in hops or by weight",
      "links.tsv --from Harbour\nroads.csv --from Leeds --weight km --undirected",
      "vertex,distance"};
  SuperstepOptions graph;
  std::string origin;

  void declare(Options& options) {
    options.add("--from NAME", origin, "The vertex at which the paths start").required();
    graph.declare_weight(options);
    graph.declare(options);
  }

  void run(Job& job) const {
    if (!graph.source.format.weight.empty())
      return run_traversal<Distances>(job, graph, origin).filter(is_reached).write(job.output());
    run_traversal<Hops>(job, graph, origin)
        .filter([](const std::string&, std::uint64_t hops) { return hops != Hops::unreached; })
        .write(job.output());
  }
};

}  // namespace

Command jobs::paths() { return command<Paths>(); }
