// Weakly connected components by FastSV (Zhang, Azad and Hu, 2020). Each vertex points at a parent.
// Trees hook onto the smallest grandparent among their neighbours while paths are halved, so the
// supersteps grow with the logarithm of a path's length. In the end all point at their smallest id.

#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

struct Parents {
  using State = VertexId;
  static constexpr std::size_t bytes_per_vertex = 80;
  Graph& graph;
  Array<VertexId> grandparent = graph.array<VertexId>();
  Array<VertexId> next = graph.array<VertexId>();

  explicit Parents(Graph& given) : graph(given) {}

  void start(const Array<VertexId>& parent) const {
    for (std::size_t v = 0; v < graph.size(); ++v) parent[v] = graph.id_of(v);
  }

  double step(const Array<VertexId>& parent) {
    const auto smaller = [](VertexId a, VertexId b) { return std::min(a, b); };
    Pointers parents = graph.point_at(parent);
    parents.gather(parent, grandparent);
    std::ranges::copy(grandparent, next.begin());
    graph.pull(grandparent, next, smaller);
    graph.pull_backward(grandparent, next, UINT64_MAX, smaller);
    parents.scatter(next, next, UINT64_MAX, smaller);
    return graph.sum(
        [&](std::size_t v) { return std::exchange(parent[v], next[v]) != next[v] ? 1.0 : 0.0; });
  }
};

struct Components {
  static constexpr About about{"components", "Find a graph's weakly connected components",
                               "links.tsv -o components.tsv"};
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
