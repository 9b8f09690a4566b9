// PageRank by power iteration. Each vertex splits its score evenly over its links and pulls the
// shares that lead to it. The normalized formula also spreads the scores of dead ends over all.

#include <fmt/format.h>
#include <rankfold/rankfold.h>

#include <cmath>

#include "jobs.h"

using namespace rankfold;

namespace {

class Scores {
 public:
  using State = double;
  static constexpr std::size_t bytes_per_vertex = 32;

  Scores(Graph& graph, double damping, bool classic)
      : graph_(graph), damping_(damping), classic_(classic) {}

  void start(const Array<double>& score) const {
    std::ranges::fill(score, classic_ ? 1 : 1 / vertices_);
  }

  double step(const Array<double>& score) {
    const double stranded = graph_.sum([&](std::size_t v) {
      share_[v] = score[v] / static_cast<double>(std::max<std::int64_t>(1, links(v)));
      return score[v] * static_cast<double>(links(v) == 0);
    });
    graph_.pull(share_, received_, std::plus{});
    const double base = classic_ ? 1 - damping_ : (1 - damping_ + damping_ * stranded) / vertices_;
    const double change = graph_.sum([&](std::size_t v) {
      const double next = base + damping_ * std::exchange(received_[v], 0);
      return std::abs(next - std::exchange(score[v], next));
    });
    return classic_ && change > 0 ? change / graph_.sum([&](std::size_t v) { return score[v]; })
                                  : change;
  }

 private:
  std::int64_t links(std::size_t v) const { return static_cast<std::int64_t>(links_[v]); }

  Graph& graph_;
  double damping_;
  bool classic_;
  double vertices_ = static_cast<double>(graph_.total_vertices());
  Array<std::uint64_t> links_ = graph_.out_degrees();
  Array<double> share_ = graph_.array<double>();
  Array<double> received_ = graph_.array<double>();
};

struct PageRank {
  static constexpr About about{"pagerank", "Rank a graph's vertices by PageRank",
                               "links.tsv --top 100\nweb.h5 --checkpoint saved/ -o scores.tsv.gz"};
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
