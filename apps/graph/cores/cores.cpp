#include "graph/cores/peeling.h"

using namespace jobs;

namespace {

struct Cores {
  static constexpr About about{"cores", "Find each vertex's core number",
                               "friends.csv -o cores.csv", "vertex,core"};
  SuperstepOptions graph;

  void declare(Options& options) { graph.declare(options); }
  void run(Job& job) const {
    run_supersteps<CoreNumbers>(job, graph, {.tolerance = 1, .max_iterations = UINT64_MAX})
        .write(job.output());
  }
};

}  // namespace

Command jobs::cores() { return command<Cores>(); }
