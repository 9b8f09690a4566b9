// Labels each vertex with the first name in its weakly connected component.

#include "graph/components/parents.h"

using namespace jobs;

namespace {

struct Components {
  static constexpr About about{"components", "Find a graph's weakly connected components",
                               "links.tsv -o components.tsv", "vertex,component"};
  SuperstepOptions graph;

  void declare(Options& options) { graph.declare(options); }

  void run(Job& job) const {
    const auto by_root = [](const std::string& name, VertexId root, auto& emit) {
      emit(root, name);
    };
    const auto label_with_first = [](VertexId, auto& names, auto& emit) {
      const std::string label = *names.begin();
      for (const std::string& name : names) emit(name, label);
    };
    run_supersteps<Parents>(job, graph, {.tolerance = 1, .max_iterations = UINT64_MAX})
        .group<VertexId, std::string>(by_root)
        .reduce<std::string, std::string>(label_with_first)
        .sort_by_key()
        .write(job.output());
  }
};

}  // namespace

Command jobs::components() { return command<Components>(); }
