// Ranks a graph's vertices by PageRank.

#include <fmt/format.h>

#include "graph/pagerank/scores.h"

using namespace jobs;

namespace {

struct PageRank {
  static constexpr About about{"pagerank", "Rank a graph's vertices by PageRank",
                               "links.tsv --top 100\nweb.h5 --checkpoint saved/ -o scores.tsv.gz",
                               "vertex,score"};
  SuperstepOptions graph;
  Convergence until;
  double damping = 0.85;
  bool classic = false;
  std::optional<std::uint64_t> top;
  std::optional<double> min_score;

  void declare(Options& options) {
    options.add("--damping D", damping, std::pair(0.0, 1.0), "The chance of following a link");
    options.choice("--formula", classic, {{"normalized", false}, {"classic", true}},
                   "Scores sum to 1, or start at 1");
    options.add("--iterations N", until.iterations,
                "Run exactly this many, instead of to convergence");
    options.add("--tolerance X", until.tolerance, std::pair(0.0, HUGE_VAL),
                "Stop when the relative change is less");
    options.add("--max-iterations N", until.max_iterations, "Fail if that takes longer");
    options.add("--top N", top, "Only the N highest");
    options.add("--min-score X", min_score, "Only scores of at least X");
    graph.declare(options);
  }

  void run(Job& job) const {
    const auto all = run_supersteps<Scores>(job, graph, until, damping, classic);
    const auto kept = !min_score ? all : all.filter([&](const std::string&, double score) {
      return score >= *min_score;
    });
    if (kept.size() == 0 && all.size() > 0) {
      throw Error(
          fmt::format("no score reaches --min-score {}; the top score is {}. Scores sum to 1, "
                      "unless --formula classic starts each at 1",
                      *min_score, all.top(1, largest_value).broadcast()[0].second));
    }
    kept.top(top, largest_value).write(job.output());
  }
};

}  // namespace

Command jobs::pagerank() { return command<PageRank>(); }
