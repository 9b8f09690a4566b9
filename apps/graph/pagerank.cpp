// PageRank, plain, weighted or personalized: a score for each vertex, highest first.
//
// The method is power iteration in the pull direction. Each superstep reads every edge once, and a
// vertex adds its shares in order of id, so the scores do not depend on the ranks. Gauss-Seidel
// would need fewer steps, but its result would.

#include <fmt/format.h>

#include <cmath>

#include "jobs.h"

namespace jobs {

// PageRank by power iteration. Each vertex splits its score over its links, by their weights, and
// pulls the shares that lead to it. The normalized formula also spreads the scores of dead ends,
// in the same way as the jumps.
class Scores {
 public:
  using State = double;
  static constexpr EdgeViews views{.tiles = true, .weights = EdgeWeights::summed};
  static constexpr std::size_t bytes_per_vertex = 32;

  Scores(Graph& graph, double damping, bool classic)
      : graph_(graph), damping_(damping), classic_(classic) {
    // Beyond these, a share would overflow or lose its digits.
    const double least = 1e-307 * (classic ? vertices_ : 1);
    const auto is_in_range = [least](double sum) {
      return sum == 0 || (sum > least && sum < 1e290);
    };
    if (!std::ranges::all_of(links_, is_in_range))
      throw Error("some vertex's weights add up to over 1e290 or to next to nothing; scale them");
  }

  void start(const Array<double>& score) const {
    std::ranges::fill(score, classic_ ? 1 : 1 / vertices_);
  }

  double step(const Array<double>& score) {
    const double dangling = graph_.sum([&](std::size_t v) {
      const auto is_dead_end = static_cast<double>(links_[v] == 0);
      share_[v] = score[v] / (links_[v] + is_dead_end);
      return score[v] * is_dead_end;
    });
    graph_.pull(share_, received_,
                [](double sum, double share, double weight) { return sum + share * weight; });
    const double jumping =
        classic_ ? (1 - damping_) * vertices_ : 1 - damping_ + damping_ * dangling;
    const double even = classic_ ? 1 - damping_ : jumping / vertices_;
    const double change = graph_.sum([&](std::size_t v) {
      const double next =
          (jumps_.size() == 0 ? even : jumping * jumps_[v]) + damping_ * received_[v];
      const double difference = std::abs(next - score[v]);
      score[v] = next;
      received_[v] = 0;
      return difference;
    });
    if (!classic_ || change == 0) return change;
    return change / graph_.sum([&](std::size_t v) { return score[v]; });
  }

 protected:
  Array<double> jumps_;  // each vertex's share of them, unless that is even

 private:
  Graph& graph_;
  double damping_;
  bool classic_;
  double vertices_ = static_cast<double>(graph_.total_vertices());
  Array<double> links_ = graph_.out_weights();
  Array<double> share_ = graph_.array<double>();
  Array<double> received_ = graph_.array<double>();
};

using NamedWeights = Dataset<std::string, double>;

// Personalized PageRank: jumps go to the listed vertices, by their weights.
class PersonalScores : public Scores {
 public:
  static constexpr std::size_t bytes_per_vertex = Scores::bytes_per_vertex + 8;

  PersonalScores(Graph& graph, double damping, bool classic, const NamedWeights& listed,
                 bool is_file)
      : Scores(graph, damping, classic) {
    jumps_ = graph.array<double>();
    const auto add = [&](std::size_t v, double weight) { jumps_[v] += weight; };
    NamedWeights unknown = graph.match(listed, add);
    // Only the graph can tell whether the line "Apollo 11" is a name, or a name and its weight.
    if (is_file && unknown.size() == listed.size() && unknown.filter(has_no_number).size() == 0)
      unknown = graph.match(unknown.map<std::string, double>(split_off_number), add);
    for (const auto& [name, weight] : unknown.take(1).broadcast()) graph.find(name);  // which fails

    const double total = graph.sum([&](std::size_t v) { return jumps_[v]; });
    if (total == 0) throw Error("--personalize-from has no vertex with a weight above 0");
    if (std::isinf(total)) throw Error("overflow: the weights of --personalize-from are too large");
    for (double& share : jumps_) share /= total;
  }

 private:
  static std::optional<double> number_at_end(std::string_view line) {
    const std::size_t blank = line.rfind(' ');
    const auto number =
        blank == npos ? std::nullopt : parse_exactly<double>(line.substr(blank + 1));
    return number >= 0 ? number : std::nullopt;
  }
  static bool has_no_number(const std::string& line, double weight) {
    return weight != 1 || !number_at_end(line);
  }
  static constexpr auto split_off_number = [](const std::string& line, double, auto& emit) {
    emit(trim(std::string_view(line).substr(0, line.rfind(' '))), number_at_end(line).value_or(0));
  };
};

// The options that decide the scores.
struct Method {
  SuperstepOptions graph;
  Convergence until;
  double damping = 0.85;
  bool classic = false;
  std::optional<std::string> seeds;
  std::optional<std::string> file_of_seeds;

  void declare(Options& options) {
    options.add("--damping D", damping, std::pair(0.0, 1.0), "The chance of following a link");
    options.choice("--formula", classic, {{"normalized", false}, {"classic", true}},
                   "Scores sum to 1, or start at 1");
    options
        .add("--iterations N", until.iterations, "Run exactly this many, instead of to convergence")
        .may_differ_on_resume();
    options
        .add("--tolerance X", until.tolerance, std::pair(0.0, HUGE_VAL),
             "Stop when the relative change is less")
        .may_differ_on_resume();
    options.add("--max-iterations N", until.max_iterations, "Fail if that takes longer")
        .may_differ_on_resume();
    options.add("--personalize NAME,...", seeds, "Jump to these vertices alone");
    options.add("--personalize-from FILE", file_of_seeds,
                "The same for a file of names, with or without weights");
    graph.declare_weight(options);
    graph.declare(options);
  }

  Dataset<std::string, double> scores(Job& job) const {
    if (!seeds && !file_of_seeds)
      return run_supersteps<Scores>(job, graph, until, damping, classic);
    if (seeds && file_of_seeds)
      throw UsageError("give --personalize or --personalize-from, not both");
    const NamedWeights listed =
        seeds ? named_in_option(job) : read_vertices(job, *file_of_seeds, "--personalize-from");
    return run_supersteps<PersonalScores>(job, graph, until, damping, classic, listed, !seeds);
  }

  NamedWeights named_in_option(Job& job) const {
    const auto names = split(*seeds, ",");
    const auto name_at = [&](std::uint64_t i, auto& emit) {
      if (!trim(names[i]).empty()) emit(trim(names[i]), 1.0);
    };
    NamedWeights listed =
        job.range(names.size()).map_reduce<std::string, double>(name_at, [](double one, double) {
          return one;
        });
    if (listed.size() == 0) throw UsageError("--personalize needs a name");
    return listed;
  }
};

}  // namespace jobs

using namespace jobs;

namespace {

struct PageRank {
  static constexpr About about{"pagerank", "Rank a graph's vertices by PageRank",
                               "links.tsv --top 100\npayments.csv --weight amount --personalize "
                               "Ada,Bo\nweb.h5 --checkpoint saved/ -o scores.tsv.gz",
                               "vertex,score"};
  Method method;
  std::optional<std::uint64_t> top;
  std::optional<double> min_score;

  void declare(Options& options) {
    options.add("--top N", top, "Only the N highest").may_differ_on_resume();
    options.add("--min-score X", min_score, "Only scores of at least X").may_differ_on_resume();
    method.declare(options);
  }

  void run(Job& job) const {
    const auto all = method.scores(job);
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
