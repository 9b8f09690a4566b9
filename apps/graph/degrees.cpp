// Counts the edges that reach each vertex, and those that leave it.

#include "jobs.h"

using namespace jobs;

namespace {

struct InAndOut {
  using State = std::pair<std::uint64_t, std::uint64_t>;
  static constexpr std::size_t bytes_per_vertex = 32;
  Graph& graph;

  explicit InAndOut(Graph& given) : graph(given) {}
  static void start(const Array<State>& /*degrees*/) {}
  double step(const Array<State>& degrees) const {
    const Array<std::uint64_t> in = graph.in_degrees();
    const Array<std::uint64_t> out = graph.out_degrees();
    for (std::size_t v = 0; v < graph.size(); ++v) degrees[v] = {in[v], out[v]};
    return 0;
  }
};

struct Degrees {
  static constexpr About about{"degrees", "Count each vertex's edges, in and out",
                               "links.tsv -o degrees.csv", "vertex,in,out"};
  SuperstepOptions graph;

  void declare(Options& options) { graph.declare(options); }
  void run(Job& job) const {
    run_supersteps<InAndOut>(job, graph, {.iterations = 1}).write(job.output());
  }
};

}  // namespace

Command jobs::degrees() { return command<Degrees>(); }
