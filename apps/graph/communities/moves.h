#pragma once

// When a vertex moves in the Leiden method, and where to.

#include <numeric>

#include "jobs.h"

namespace jobs {

// Some vertices of one rank, by the sub-round in which they move.
class SubRounds {
 public:
  static constexpr std::size_t count = 16;

  explicit SubRounds(const LocalGraph& graph)
      : graph_(graph), vertices_(graph.array<std::uint32_t>(graph.size())) {}

  // Takes those that are marked, and clears their marks.
  void draw(std::uint64_t seed, const Array<bool>& is_marked) {
    seed_ = draw_at(seed, 0);
    starts_.fill(0);
    for (std::size_t v = 0; v < graph_.size(); ++v) {
      if (is_marked[v]) ++starts_[of(graph_.id_of(v)) + 2];
    }
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t v = 0; v < graph_.size(); ++v) {
      if (std::exchange(is_marked[v], false)) vertices_[starts_[of(graph_.id_of(v)) + 1]++] = v;
    }
  }

  std::size_t of(VertexId id) const { return order_of(id) / (UINT64_MAX / count + 1); }
  std::uint64_t order_of(VertexId id) const {  // for ties
    const std::uint64_t bits = (id + seed_) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32U) * 0xd6e8feb86659fd93;
  }

  // Calls `move(v)` for each, and commits after each sub-round.
  template <class Move>
  void run(Partition& partition, Move move, const auto&... arrays) const {
    for (std::size_t number = 0; number < count; ++number) {
      const std::span<const std::uint32_t> some(vertices_.data() + starts_[number],
                                                vertices_.data() + starts_[number + 1]);
      for (std::size_t i = 0; i < some.size(); ++i) {
        partition.prefetch(some, i, arrays...);
        move(some[i]);
      }
      partition.commit();
    }
  }

 private:
  const LocalGraph& graph_;
  Array<std::uint32_t> vertices_;
  std::array<std::size_t, count + 2> starts_{};
  std::uint64_t seed_ = 0;
};

struct LeidenSettings {
  double total_degree;
  double resolution;
};

// Finds the group near a vertex in which it would add most to the modularity.
class BestGroup {
 public:
  using Group = Partition::Group;

  BestGroup(const LocalGraph& graph, LeidenSettings settings, const Array<std::uint64_t>& degrees,
            const SubRounds& order)
      : graph_(graph), settings_(settings), degrees_(degrees), order_(order) {}

  // Also returns how much more that is than now, in the unit of the weights.
  template <class Admits>
  std::pair<Group, double> find(Partition& partition, std::size_t v, Admits admits) {
    if (graph_.in(v).size() > near_.size()) near_ = graph_.array<NearGroup>(graph_.in(v).size());
    const Group now = partition.group_of(v);
    NearGroup* end = near_.data();
    std::uint64_t weight_now = 0;
    std::uint64_t heaviest = 0;
    partition.for_each_group_near(v, admits, [&](Group group, std::uint64_t weight) {
      const std::uint64_t is_other = group != now ? 1 : 0;  // a branch would often be mispredicted
      *end = {weight, group};
      end += is_other;
      weight_now += weight * (1 - is_other);
      heaviest = std::max(heaviest, weight * is_other);
    });
    rate_ = settings_.resolution * as_double(degrees_[v]) / settings_.total_degree;
    const double gain_now = gain_of(weight_now, partition.total_of(now) - degrees_[v]);
    // Its own label is free for it unless others have that.
    const auto own = static_cast<Group>(v);
    best_ = gain_now < 0 && partition.total_of(own) == 0 ? std::pair(own, 0.0)
                                                         : std::pair(now, gain_now);
    // A group gains at most its weight, so the totals of most need not be fetched.
    const std::span near(near_.data(), end);
    if (as_double(heaviest) >= best_.second) consider(partition, near, heaviest, heaviest);
    if (heaviest > 0 && as_double(heaviest - 1) >= best_.second)
      consider(partition, near, static_cast<std::uint64_t>(std::max(best_.second, 0.0)),
               heaviest - 1);
    return best_.second > gain_now ? std::pair(best_.first, best_.second - gain_now)
                                   : std::pair(now, 0.0);
  }

 private:
  struct NearGroup {
    std::uint64_t weight;
    Group group;
  };

  static double as_double(std::uint64_t weight) {
    return static_cast<double>(static_cast<std::int64_t>(weight));
  }
  double gain_of(std::uint64_t weight, std::uint64_t total) const {
    return as_double(weight) - rate_ * as_double(total);
  }

  // In short loops without branches, so that the loads of the totals overlap.
  void consider(const Partition& partition, std::span<const NearGroup> near,
                std::uint64_t least_weight, std::uint64_t most_weight) {
    std::array<NearGroup, 64> picked;
    std::array<double, picked.size()> gains;
    for (std::size_t at = 0; at < near.size(); at += picked.size()) {
      std::size_t count = 0;
      for (const NearGroup& one : near.subspan(at, std::min(near.size() - at, picked.size()))) {
        picked[count] = one;
        count += one.weight - least_weight <= most_weight - least_weight ? 1U : 0U;
      }
      double most = best_.second;
      for (std::size_t i = 0; i < count; ++i)
        most = std::max(most,
                        gains[i] = gain_of(picked[i].weight, partition.total_of(picked[i].group)));
      const auto order_of = [&](Group group) { return order_.order_of(partition.label_of(group)); };
      for (std::size_t i = 0; i < count; ++i) {
        if (gains[i] == most &&
            (most > best_.second || order_of(picked[i].group) < order_of(best_.first)))
          best_ = {picked[i].group, most};
      }
    }
  }

  const LocalGraph& graph_;
  LeidenSettings settings_;
  const Array<std::uint64_t>& degrees_;
  const SubRounds& order_;
  Array<NearGroup> near_;
  double rate_ = 0;
  std::pair<Group, double> best_;
};

}  // namespace jobs
