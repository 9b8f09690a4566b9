// Labels each vertex with the first name in its weakly connected component.

#include "graph/components/parents.h"
#include "graph/labels.h"

using namespace jobs;

namespace {

struct Components {
  static constexpr About about{"components", "Find a graph's weakly connected components",
                               "links.tsv -o components.tsv", "vertex,component"};
  SuperstepOptions graph;

  void declare(Options& options) { graph.declare(options); }

  void run(Job& job) const {
    // A vertex's id is its place in the order of names, and a root is its component's first.
    using RootAndId = std::pair<VertexId, std::uint64_t>;
    const auto if_root = [](const std::string& name, RootAndId ids, auto& emit) {
      if (ids.first == ids.second) emit(ids.first, name);
    };
    const auto roots = run_supersteps<Parents>(job, graph, {.tolerance = 1});
    const auto labels = roots.with_positions().map<VertexId, std::string>(if_root);
    with_named_labels(roots, labels).write(job.output());
  }
};

}  // namespace

Command jobs::components() { return command<Components>(); }
