#pragma once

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
    const double stranded = graph_.sum([&](std::size_t v) {
      const auto is_dead_end = static_cast<double>(links_[v] == 0);
      share_[v] = score[v] / (links_[v] + is_dead_end);
      return score[v] * is_dead_end;
    });
    graph_.pull(share_, received_,
                [](double sum, double share, double weight) { return sum + share * weight; });
    const double jumping =
        classic_ ? (1 - damping_) * vertices_ : 1 - damping_ + damping_ * stranded;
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

}  // namespace jobs
