// Single-source shortest paths: the distance to each vertex that the source leads to, or the route
// to one.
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

// The same, where each vertex also notes the one that it was reached from. Without weights, each
// edge is 1.
struct Route {
  struct RouteState {
    double distance;
    VertexId self;
    VertexId before;
    std::uint64_t to_go;  // in vertices, with this one; 0 if it is not on the route

    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
      archive& distance& self& before& to_go;
    }
  };
  using State = RouteState;
  static constexpr EdgeViews views = Distances::views;
  Graph& graph;
  std::array<std::string, 2> names;
  VertexId origin = graph.find(names[0]);
  VertexId destination = graph.find(names[1]);

  Route(Graph& given, std::string from, std::string to)
      : graph(given), names{std::move(from), std::move(to)} {}

  void start(const Array<State>& state, Frontier& active) const {
    for (std::size_t v = 0; v < graph.size(); ++v) state[v] = {NAN, graph.id_of(v), origin, 0};
    if (const auto v = graph.own(origin)) {
      state[*v].distance = 0;
      active.add(*v);
    }
  }
  void step(const Array<State>& state, Frontier& active) const {
    const auto relax = [](const State& from, State& to, double weight) {
      if (from.distance + weight >= to.distance) return false;
      to.distance = from.distance + weight;
      to.before = from.self;
      return true;
    };
    graph.push_nearest(active, state, relax, &State::distance);
  }

  // Walks back. Each rank goes on for as long as the vertices are its own.
  void finish(Job& job, const Array<State>& state) const {
    const auto last = graph.own(destination);
    if (job.comm().any(last && std::isnan(state[*last].distance)))
      throw Error("no path leads from " + excerpt(names[0]) + " to " + excerpt(names[1]));
    for (std::array<std::uint64_t, 2> next{destination, 1}; next[1] > 0; job.comm().max(next)) {
      if (!graph.own(next[0])) next = {0, 0};
      for (auto v = graph.own(next[0]); v && next[1] > 0; v = graph.own(next[0])) {
        state[*v].to_go = next[1];
        next = {state[*v].before, next[0] == origin ? 0 : next[1] + 1};
      }
    }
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

void write_route(Job& job, const Dataset<std::string, Route::State>& states) {
  using State = Route::State;
  states
      .filter([](const std::string& name, const State& one) {
        return one.to_go > 0 && is_reached(name, one.distance);
      })
      .sort_by(
          [](const std::string&, const State& one) { return Descending<std::uint64_t>{one.to_go}; })
      .map_values([](const State& one) { return one.distance; })
      .write(job.output());
}

struct Paths {
  static constexpr About about{
      "paths", "Find the distances from one vertex, in hops or by weight",
      "links.tsv --from Harbour\nroads.csv --from Leeds --to York --weight km --undirected",
      "vertex,distance"};
  SuperstepOptions graph;
  std::string origin;
  std::optional<std::string> destination;

  void declare(Options& options) {
    options.add("--from NAME", origin, "The vertex at which the paths start").required();
    options.add("--to NAME", destination, "Only the route to this vertex");
    graph.declare_weight(options);
    graph.declare(options);
  }

  void run(Job& job) const {
    if (destination)
      return write_route(job, run_traversal<Route>(job, graph, origin, *destination));
    if (!graph.source.format.weight.empty())
      return run_traversal<Distances>(job, graph, origin).filter(is_reached).write(job.output());
    run_traversal<Hops>(job, graph, origin)
        .filter([](const std::string&, std::uint64_t hops) { return hops != Hops::unreached; })
        .write(job.output());
  }
};

}  // namespace

Command jobs::paths() { return command<Paths>(); }
