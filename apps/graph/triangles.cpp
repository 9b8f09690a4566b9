// Counts each vertex's triangles, and gives its local clustering coefficient as LDBC Graphalytics
// defines it: the share of the possible edges among its neighbours that exist.

#include "jobs.h"

using namespace jobs;

namespace {

struct Corners {
  using State = Triangles;
  static constexpr EdgeViews views{.triangles = true};
  static constexpr std::size_t bytes_per_vertex = sizeof(State);
  Graph& graph;

  explicit Corners(Graph& given) : graph(given) {}
  static void start(const Array<Triangles>& /*around*/) {}
  double step(const Array<Triangles>& around) const {
    graph.count_triangles(around);
    return 0;
  }
};

std::pair<std::uint64_t, double> with_clustering(const Triangles& around) {
  if (around.count == 0) return {0, 0};
  const auto neighbours = static_cast<double>(around.neighbours);
  return {around.count,
          static_cast<double>(around.edges_among_neighbours) / (neighbours * (neighbours - 1))};
}

struct CountTriangles {
  static constexpr About about{"triangles", "Count each vertex's triangles, and its clustering",
                               "friends.csv --undirected -o triangles.csv",
                               "vertex,triangles,clustering"};
  SuperstepOptions graph;

  void declare(Options& options) { graph.declare(options); }
  void run(Job& job) const {
    const auto around = run_supersteps<Corners>(job, graph, {.iterations = 1});
    const std::uint64_t corners =
        around.sum([](const std::string&, const Triangles& one) { return one.count; });
    job.note(show_count(corners / 3, "triangle"));
    around.map_values(with_clustering).write(job.output());
  }
};

}  // namespace

Command jobs::triangles() { return command<CountTriangles>(); }
