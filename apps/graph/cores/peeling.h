#pragma once

// Core numbers: for each vertex, the greatest k such that it lies in a subgraph in which all have
// at least k neighbours. Direction and self-loops do not count.
//
// The method is peeling by frontiers. For each k in turn, the vertices with at most k neighbours
// left are removed, until there are none. Each edge is followed once from each end, but a chain
// that crosses the ranks takes an exchange for each vertex. So a rest that peels slowly is copied
// to each rank if it fits, and finished there.

#include "jobs.h"

namespace jobs {

class Peeler {
 public:
  // `is_left(place)` tells which are still there.
  template <class IsLeft>
  Peeler(LocalGraph& graph, bool are_all_left, IsLeft is_left) : graph_(graph) {
    for (std::uint32_t v = 0; v < graph.size(); ++v) {
      if (!are_all_left && !is_left(v)) continue;
      degrees_[v] = static_cast<std::int32_t>(
          are_all_left ? std::ssize(graph.in(v)) : std::ranges::count_if(graph.in(v), is_left));
      left_[count_++] = v;
    }
    drop_removed(-1);
  }

  bool is_done() const { return k_ == INT32_MAX; }
  std::uint64_t k() const { return static_cast<std::uint64_t>(k_); }

  // Calls `removed(v)` for those of the least k. If it runs out of patience, it returns false, and
  // the next call goes on.
  template <class Removed>
  bool peel(Removed removed, std::uint64_t patience = UINT64_MAX) {
    if (!std::exchange(has_begun_, true)) {
      for (const std::uint32_t v : left_.span().first(count_)) {
        if (degrees_[v] == k_) work_.add(v);
      }
    }
    // A ghost counts down from 0, and its first loss puts it on the list for its owner.
    const auto visit = [&, degrees = degrees_.data(), own = graph_.size(), k = k_](std::size_t v) {
      removed(v);
      const LocalGraph::Places soon = graph_.in(work_.upcoming(2));
      for (const std::uint32_t place : soon.first(std::min(soon.size(), ahead)))
        __builtin_prefetch(&degrees[place]);
      std::array<std::uint32_t, ahead> due;  // so that no branch waits for a degree
      const LocalGraph::Places places = graph_.in(v);
      for (std::size_t at = 0; at < places.size();) {
        std::size_t count = 0;
        for (const std::size_t end = std::min(at + ahead, places.size()); at < end; ++at) {
          __builtin_prefetch(&degrees[places[std::min(at + ahead, places.size() - 1)]]);
          due[count] = places[at];
          count += --degrees[places[at]] == (places[at] < own ? k : -1) ? 1U : 0U;
        }
        for (std::size_t i = 0; i < count; ++i) work_.add(due[i]);
      }
    };
    const auto lose = [&](std::size_t v, std::int32_t change) {
      if (degrees_[v] > k_ && degrees_[v] + change <= k_) work_.add(v);
      degrees_[v] += change;
    };
    if (!graph_.work_off(
            work_, visit, [&](std::size_t ghost) { return std::exchange(degrees_[ghost], 0); },
            lose, patience))
      return false;
    has_begun_ = false;
    drop_removed(k_);
    return true;
  }

 private:
  static constexpr std::size_t ahead = 48;  // edges

  // A vertex is looked at no more often than it has edges.
  void drop_removed(std::int32_t k) {
    std::int32_t least = INT32_MAX;
    for (const std::uint32_t v : left_.span().first(std::exchange(count_, 0))) {
      const bool is_left = degrees_[v] > k;
      left_[count_] = v;
      count_ += is_left ? 1U : 0U;
      least = std::min(least, is_left ? degrees_[v] : INT32_MAX);
    }
    k_ = static_cast<std::int32_t>(graph_.min(static_cast<std::uint64_t>(least)));
  }

  LocalGraph& graph_;
  Array<std::int32_t> degrees_ = graph_.array<std::int32_t>();
  Array<std::uint32_t> left_ = graph_.array<std::uint32_t>(graph_.size());
  std::size_t count_ = 0;
  Worklist work_ = graph_.worklist();
  std::int32_t k_ = 0;
  bool has_begun_ = false;
};

// A step removes the vertices of one core number.
class CoreNumbers {
 public:
  using State = std::uint64_t;
  static constexpr EdgeViews views{.lists = EdgeViews::Kind::undirected};
  static constexpr std::size_t bytes_per_vertex = 32;

  explicit CoreNumbers(Graph& graph) : all_(graph), graph_(graph.local()) {}

  static void start(const Array<State>& cores) { std::ranges::fill(cores, unknown); }

  double step(const Array<State>& cores) {
    constexpr std::uint64_t patience = 3000;
    if (!peeler_) start_peeler(cores);
    if (peeler_->is_done()) return 0;
    const auto note = [&, k = peeler_->k()](std::size_t v) { cores[v] = k; };
    if (!peeler_->peel(note, patience)) {
      if (finish_on_copy(cores, peeler_->k())) return 0;
      peeler_->peel(note);
    }
    return peeler_->is_done() ? 0 : 1;
  }

 private:
  static constexpr State unknown = UINT64_MAX;

  void start_peeler(const Array<State>& cores) {
    const bool is_fresh =
        graph_.min(cores.size() == 0 ? unknown : std::ranges::min(cores)) == unknown;
    const auto is_left = graph_.array<bool>(is_fresh ? 0 : graph_.places());
    if (!is_fresh) {
      std::ranges::transform(cores, is_left.begin(), [](State core) { return core == unknown; });
      graph_.share(is_left);
    }
    peeler_.emplace(graph_, is_fresh, [&](std::size_t place) { return is_left[place]; });
  }

  bool finish_on_copy(const Array<State>& cores, std::uint64_t least) {
    const auto rest = graph_.copy([&](std::size_t v) { return cores[v] == unknown; }, 16);
    if (!rest) return false;
    for (Peeler peeler(*rest, true, [](std::size_t) { return true; }); !peeler.is_done();)
      peeler.peel([&, k = std::max(least, peeler.k())](std::size_t place) {
        if (const auto v = all_.own(rest->id_of(place))) cores[*v] = k;
      });
    return true;
  }

  Graph& all_;
  LocalGraph& graph_;
  std::optional<Peeler> peeler_;
};

}  // namespace jobs
