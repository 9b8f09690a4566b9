#pragma once

#include <cmath>

#include "jobs.h"

namespace jobs {

// PageRank by power iteration. Each vertex splits its score evenly over its links and pulls the
// shares that lead to it. The normalized formula also spreads the scores of dead ends over all.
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
      const double next = base + damping_ * received_[v];
      const double difference = std::abs(next - score[v]);
      score[v] = next;
      received_[v] = 0;
      return difference;
    });
    if (!classic_ || change == 0) return change;
    return change / graph_.sum([&](std::size_t v) { return score[v]; });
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

}  // namespace jobs
