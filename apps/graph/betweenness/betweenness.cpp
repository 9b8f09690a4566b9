#include "graph/betweenness/brandes.h"

using namespace jobs;

namespace {

struct Betweenness {
  static constexpr About about{
      "betweenness", "Rank a graph's vertices by the shortest paths that pass them",
      "friends.csv --undirected --top 20\nlinks.h5 --samples 5000 -o scores.tsv", "vertex,score"};
  SuperstepOptions graph;
  std::uint64_t samples = 1000;
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> top;

  void declare(Options& options) {
    options.add("--samples N", samples,
                "Start from so many vertices; with all, the scores are exact");
    options.add("--seed S", seed, "Of that choice");
    options.add("--top N", top, "Only the N highest").may_differ_on_resume();
    graph.declare(options);
  }

  void run(Job& job) const {
    if (samples == 0) throw UsageError("--samples must be at least 1");
    const auto states = run_supersteps<Dependencies>(
        job, graph, {.tolerance = 1, .max_iterations = UINT64_MAX}, samples, seed);
    const std::uint64_t vertices = states.size();
    job.note(samples < vertices ? "estimated from " + show_count(samples, "source") : "exact");
    states
        .map_values([&](const Dependencies::State& state) {
          return Dependencies::score_of(state, vertices, samples);
        })
        .top(top, largest_value)
        .write(job.output());
  }
};

}  // namespace

Command jobs::betweenness() { return command<Betweenness>(); }
