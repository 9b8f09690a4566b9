// Connected components: each vertex with the first name in its component.

#include <fmt/format.h>

#include "graph/components/strong.h"
#include "graph/components/weak.h"
#include "graph/labels.h"

using namespace jobs;

namespace {

void summarize_components(Job& job, const Labels& labels) {
  const auto sizes = labels.map_reduce<VertexId, std::uint64_t>(
      [](const std::string&, VertexId label, auto& emit) { emit(label, 1); }, std::plus{});
  const std::uint64_t largest =
      sizes.reduce([](std::uint64_t a, std::uint64_t b) { return std::max(a, b); }).value_or(0);
  job.report("components", sizes.size());
  job.report("largest_component", largest);
  job.note(fmt::format("{}, and the largest has {} {}", show_count(sizes.size(), "component"),
                       show_count(largest), largest == 1 ? "vertex" : "vertices"));
}

struct Components {
  static constexpr About about{
      "components", "Find a graph's weakly or strongly connected components",
      "links.tsv -o components.tsv\nlinks.tsv --strong", "vertex,component"};
  SuperstepOptions graph;
  bool are_strong = false;

  void declare(Options& options) {
    options.flag("--strong", are_strong, "Each vertex of one must lead to each other");
    graph.declare(options);
  }

  void run(Job& job) const {
    const Labels labels = are_strong
                              ? run_supersteps<StrongComponents>(
                                    job, graph, {.tolerance = 1, .max_iterations = UINT64_MAX})
                              : run_supersteps<Parents>(job, graph, {.tolerance = 1});
    summarize_components(job, labels);
    with_named_labels(labels).write(job.output());
  }
};

}  // namespace

Command jobs::components() { return command<Components>(); }
