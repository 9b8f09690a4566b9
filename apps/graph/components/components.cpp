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
    // A vertex's id is its place in the order of names, and a root is its component's first.
    using RootAndId = std::pair<VertexId, std::uint64_t>;
    const auto if_root = [](const std::string& name, RootAndId ids, auto& emit) {
      if (ids.first == ids.second) emit(ids.first, name);
    };
    const auto ask_for_root = [](const std::string&, VertexId root, auto& want) { want(root); };
    const auto label = [](const std::string& name, VertexId, const auto& found, auto& emit) {
      emit(name, *found[0]);
    };
    const auto roots =
        run_supersteps<Parents>(job, graph, {.tolerance = 1, .max_iterations = UINT64_MAX});
    const auto labels = roots.with_positions().map<VertexId, std::string>(if_root);
    roots.look_up<std::string, std::string>(labels, ask_for_root, label).write(job.output());
  }
};

}  // namespace

Command jobs::components() { return command<Components>(); }
