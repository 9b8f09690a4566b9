// The distance from one vertex to each that it leads to.

#include "graph/paths/searches.h"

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
