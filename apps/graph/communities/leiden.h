#pragma once

// Communities of high modularity, each of them connected, by the Leiden method (Traag, Waltman and
// van Eck, 2019).
//
// Vertices move to the best community near them, each community is refined into connected parts,
// and those become the vertices of the next level. Threads that race would be a little quicker, but
// their results vary. Here vertices move together in sub-rounds that a hash of their ids chooses,
// as in Mt-KaHyPar, and weights are integers. So the result does not depend on the ranks.

#include <fmt/format.h>

#include "graph/communities/moves.h"

namespace jobs {

inline Array<std::uint64_t> weighted_degrees(const LocalGraph& graph) {
  Array<std::uint64_t> degrees = graph.array<std::uint64_t>(graph.size());
  for (std::size_t v = 0; v < graph.size(); ++v) {
    std::uint64_t sum = graph.loop_weight(v);
    graph.for_each_neighbour(v, [&](std::uint32_t, std::uint64_t weight) { sum += weight; });
    degrees[v] = sum;
  }
  return degrees;
}

// The gain for which more work is worth its time. A small graph can afford to go on for less.
inline double least_gain(const LocalGraph& graph, double per_edge, double most) {
  return std::clamp(per_edge * static_cast<double>(graph.total_edges()), 1e-6, most);
}

// The two phases on one graph.
class LeidenLevel {
 public:
  using Group = Partition::Group;

  LeidenLevel(LocalGraph& graph, LeidenSettings settings, std::uint64_t seed)
      : graph_(graph), settings_(settings), seed_(seed) {}

  // Changes the labels, and returns each place's community as a number of this rank's.
  Array<Group> move_vertices(Array<VertexId>& labels) {
    constexpr int most_rounds = 50;  // since neighbours that move together may swap for ever
    Partition communities(graph_, degrees_, labels);
    std::ranges::fill(is_active_.span().first(graph_.size()), true);
    for (int round = 0; round < most_rounds; ++round) {
      std::uint64_t gain = 0;
      sub_rounds_.draw(++seed_, is_active_);
      sub_rounds_.run(communities, [&](std::size_t v) { gain += move_to_best(communities, v); });
      activate_owners();
      const double of_round = static_cast<double>(graph_.sum(gain)) / gain_unit;
      gain_ += of_round;
      if (of_round <= least_gain(graph_, 2e-10, 3e-3)) break;
    }
    labels = graph_.array<VertexId>(graph_.size());
    Array<Group> groups = graph_.array<Group>();
    for (std::size_t place = 0; place < graph_.places(); ++place)
      groups[place] = communities.group_of(place);
    for (std::size_t v = 0; v < graph_.size(); ++v) labels[v] = communities.label_of(groups[v]);
    return groups;
  }

  double gain() const { return gain_; }  // of those moves, roughly

  // Each vertex that is still alone joins the best part near it in its community. It waits for
  // another round if that part's first vertex might leave in the same sub-round.
  std::unique_ptr<Partition> refine(const Array<Group>& communities, std::uint64_t& merges) {
    auto parts = std::make_unique<Partition>(graph_, degrees_);
    std::ranges::fill(is_active_.span().first(graph_.size()), true);
    for (std::uint64_t waiting = 1; graph_.sum(std::exchange(waiting, 0)) > 0;) {
      sub_rounds_.draw(++seed_, is_active_);
      sub_rounds_.run(
          *parts,
          [&](std::size_t v) {
            const auto own = static_cast<Group>(v);
            if (parts->total_of(own) != degrees_[v]) return;
            const auto is_within = [of = communities.data(), community = communities[v]](
                                       std::uint32_t place) { return of[place] == community; };
            const Group best = best_.find(*parts, v, is_within).first;
            if (best == own) return;
            is_active_[v] =
                sub_rounds_.of(parts->label_of(best)) == sub_rounds_.of(graph_.id_of(v));
            ++(is_active_[v] ? waiting : merges);
            if (!is_active_[v]) parts->move(v, best);
          },
          communities);
    }
    return parts;
  }

 private:
  static constexpr double gain_unit = 0x1p50;  // gains are summed as integers

  // Its neighbours outside the new community get another turn.
  std::uint64_t move_to_best(Partition& communities, std::size_t v) {
    const auto [best, gain] = best_.find(communities, v, [](std::uint32_t) { return true; });
    if (gain == 0) return 0;
    communities.move(v, best);
    for (const std::uint32_t place : graph_.in(v))
      is_active_[place] |= communities.group_of(place) != best;
    return 1 +
           static_cast<std::uint64_t>(std::min(2 * gain / settings_.total_degree, 1.0) * gain_unit);
  }

  void activate_owners() {
    const auto produce = [&](const auto& post) {
      for (std::size_t place = graph_.size(); place < graph_.places(); ++place) {
        if (std::exchange(is_active_[place], false)) post(graph_.id_of(place), true);
      }
    };
    graph_.send<bool>(produce, [&](std::size_t v, bool) { is_active_[v] = true; });
  }

  LocalGraph& graph_;
  LeidenSettings settings_;
  std::uint64_t seed_;
  Array<std::uint64_t> degrees_ = weighted_degrees(graph_);
  Array<bool> is_active_ = graph_.array<bool>();
  SubRounds sub_rounds_{graph_};
  BestGroup best_{graph_, settings_, degrees_, sub_rounds_};
  double gain_ = 0;
};

// A step is one iteration over all levels, which starts from the last one's communities. The state
// is the least id in a vertex's community.
class Leiden {
 public:
  using State = VertexId;
  static constexpr EdgeViews views{.weights = EdgeWeights::summed,
                                   .lists = EdgeViews::Kind::undirected};
  static constexpr std::size_t bytes_per_vertex = 160;
  static constexpr std::size_t bytes_per_edge = 12;  // of a contracted graph

  Leiden(Graph& graph, double resolution, std::uint64_t seed)
      : all_(graph), graph_(graph.local()), seed_(seed) {
    const auto total =
        static_cast<double>(graph_.sum(std::reduce(degrees_.begin(), degrees_.end())));
    settings_ = {std::max(total, 1.0), resolution};
  }

  void start(const Array<VertexId>& labels) const {
    std::iota(labels.begin(), labels.end(), graph_.first_id());
  }

  // Returns 0 once it has gained too little to go on.
  double step(const Array<VertexId>& labels) {
    const double before = modularity_ ? *modularity_ : modularity_of(labels);
    const Array<VertexId> found =
        iterate(labels, draw_at(seed_, std::bit_cast<std::uint64_t>(before)));
    modularity_ = std::max(before, modularity_of(found));
    if (*modularity_ > before) std::ranges::copy(found, labels.begin());
    // The next iteration would mostly repeat what this one's upper levels gained, on a smaller
    // scale.
    const double scale = std::min(std::abs(*modularity_), 1 - *modularity_);
    return upper_gain_ > least_gain(graph_, 1e-8, 0.05) * scale ? *modularity_ - before : 0;
  }

  void finish(Job& job, const Array<VertexId>& labels) {
    const double modularity = modularity_ ? *modularity_ : modularity_of(labels);
    const auto count = static_cast<std::uint64_t>(
        all_.sum([&](std::size_t v) { return labels[v] == graph_.id_of(v) ? 1.0 : 0.0; }));
    job.report("communities", count);
    job.report_measure("modularity", modularity);
    job.note(fmt::format("{} {} with a modularity of {:.4f}", show_count(count),
                         count == 1 ? "community" : "communities", modularity));
  }

 private:
  static VertexId least(VertexId a, VertexId b) { return std::min(a, b); }

  // For each vertex, the least of the values of those with its label.
  Array<VertexId> least_by_label(Pointers to_labels, const Array<VertexId>& values) const {
    Array<VertexId> lowest = graph_.array<VertexId>(values.size());
    std::ranges::fill(lowest, UINT64_MAX);
    to_labels.scatter(values, lowest, UINT64_MAX, least);
    to_labels.gather(lowest, lowest);
    return lowest;
  }

  // It ends with a level at which nothing merges. Each vertex of that is a connected community.
  Array<VertexId> iterate(const Array<VertexId>& first_labels, std::uint64_t seed) {
    Array<VertexId> labels = graph_.array<VertexId>(graph_.size());
    std::ranges::copy(first_labels, labels.begin());
    std::unique_ptr<LocalGraph> contracted;
    std::vector<std::pair<Pointers, std::size_t>> to_next_level;  // and the size of this one
    for (LocalGraph* graph = &graph_;; graph = contracted.get()) {
      auto level = std::make_unique<LeidenLevel>(*graph, settings_, seed = draw_at(seed, 0));
      std::uint64_t merges = 0;
      const auto parts = level->refine(level->move_vertices(labels), merges);
      upper_gain_ = contracted ? upper_gain_ + level->gain() : 0;
      if (graph->sum(merges) == 0) break;
      Pointers to_labels = graph->point_at(labels);
      auto [next, ids] = parts->contract([&] {
        level.reset();
        contracted.reset();
      });
      const Array<VertexId> next_labels = least_by_label(std::move(to_labels), ids);
      contracted = std::move(next);
      labels = contracted->array<VertexId>(contracted->size());
      Pointers& up = to_next_level.emplace_back(contracted->point_at(ids), ids.size()).first;
      up.scatter(next_labels, labels, 0, [](VertexId a, VertexId b) { return std::max(a, b); });
    }
    std::iota(labels.begin(), labels.end(), (contracted ? *contracted : graph_).first_id());
    for (; !to_next_level.empty(); to_next_level.pop_back()) {
      Array<VertexId> below = graph_.array<VertexId>(to_next_level.back().second);
      to_next_level.back().first.gather(labels, below);
      labels = std::move(below);
    }
    const Array<VertexId> ids = graph_.array<VertexId>(graph_.size());
    start(ids);
    return least_by_label(graph_.point_at(labels), ids);
  }

  double modularity_of(const Array<VertexId>& own_labels) {
    const Array<VertexId> labels = graph_.array<VertexId>();
    std::ranges::copy(own_labels, labels.begin());
    graph_.share(labels);
    std::uint64_t within = 0;
    for (std::size_t v = 0; v < graph_.size(); ++v) {
      within += graph_.loop_weight(v);
      graph_.for_each_neighbour(v, [&](std::uint32_t place, std::uint64_t weight) {
        within += labels[place] == labels[v] ? weight : 0;
      });
    }
    const Array<std::uint64_t> totals = graph_.array<std::uint64_t>(graph_.size());
    graph_.point_at(own_labels).scatter(degrees_, totals, 0, std::plus{});
    const double expected = all_.sum([&](std::size_t v) {
      const double share = static_cast<double>(totals[v]) / settings_.total_degree;
      return share * share;
    });
    return static_cast<double>(graph_.sum(within)) / settings_.total_degree -
           settings_.resolution * expected;
  }

  Graph& all_;
  LocalGraph& graph_;
  std::uint64_t seed_;
  Array<std::uint64_t> degrees_ = weighted_degrees(graph_);
  LeidenSettings settings_{};
  std::optional<double> modularity_;  // of the state
  double upper_gain_ = 0;             // by the last iteration's moves in contracted graphs
};

}  // namespace jobs
