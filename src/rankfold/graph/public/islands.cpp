// Union-find over one rank's edges, which contracts all that the rank can join without
// communication.

#include "rankfold/graph/public/islands.h"

#include <numeric>

#include "rankfold/base/public/integers.h"

namespace rankfold {

using namespace detail;

namespace {

// Union by height, with path halving.
class Forest {
 public:
  Forest(Pool& pool, const Array<std::uint32_t>& parents)
      : parents_(parents.data()), heights_(pool, parents.size()) {
    std::iota(parents.begin(), parents.end(), 0);
  }

  std::uint32_t root_of(std::uint32_t node) const {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  // Given two nodes' parents. Both then point at the root, so that later edges pass at a glance.
  [[gnu::noinline]] void join(std::uint32_t& one, std::uint32_t& other) const {
    std::uint32_t root = root_of(one);
    std::uint32_t lower = root_of(other);
    if (heights_[root] < heights_[lower]) std::swap(root, lower);
    if (root != lower && heights_[root] == heights_[lower]) ++heights_[root];
    parents_[lower] = one = other = root;
  }

 private:
  std::uint32_t* parents_;
  Array<std::uint8_t> heights_;
};

}  // namespace

Islands::Islands(Engine& engine, const Ownership& vertices, const Tiles& tiles,
                 GhostVertices& neighbours)
    : neighbours_(neighbours),
      island_of_(engine.pool, narrow<std::uint32_t>(neighbours.size() + vertices.count())) {
  const Forest forest(engine.pool, island_of_);
  std::uint32_t* const own = island_of_.data() + neighbours.size();
  const auto join = [&forest](std::uint32_t& one, std::uint32_t& other) {
    if (one != other) [[unlikely]]
      forest.join(one, other);
  };
  const auto [first_own_place, own_neighbours] = neighbours.own();
  for (std::size_t i = 0; i < own_neighbours.size(); ++i)
    join(own[own_neighbours[i]], island_of_[first_own_place + i]);
  tiles.for_each_edge(island_of_.data(), own, join);

  for (std::uint32_t& parent : island_of_) parent = forest.root_of(parent);
  const Array<std::uint32_t> number_of_root(engine.pool, island_of_.size());
  std::uint32_t islands = 0;
  for (std::uint32_t& island : island_of_) {
    if (number_of_root[island] == 0) number_of_root[island] = ++islands;
    island = number_of_root[island] - 1;
  }
  least_ = Array<std::uint64_t>(engine.pool, islands);
}

void Islands::spread_least(const Array<std::uint64_t>& values, const Array<std::uint64_t>& into) {
  const std::size_t places = neighbours_.size();
  const std::size_t vertices = island_of_.size() - places;
  require(values.size() == vertices && into.size() == vertices, "both arrays come from array()");
  const auto lower = [&](const std::uint32_t* island, const std::uint64_t* value,
                         std::size_t count) {
    std::uint64_t* const least = least_.data();
    for (std::size_t i = 0; i < count; ++i) {
      if (value[i] < least[island[i]]) least[island[i]] = value[i];
    }
  };
  const std::uint32_t* const own = island_of_.data() + places;
  std::ranges::fill(least_, UINT64_MAX);
  lower(island_of_.data(), neighbours_.fetch(values.data()), places);
  lower(own, values.data(), vertices);
  for (std::size_t v = 0; v < vertices; ++v) into[v] = std::min(into[v], least_[own[v]]);
  std::transform(island_of_.data(), island_of_.data() + places,
                 neighbours_.prepare<std::uint64_t>(),
                 [least = least_.data()](std::uint32_t island) { return least[island]; });
  neighbours_.deliver(into.data(), [](auto a, auto b) { return std::min(a, b); });
}

}  // namespace rankfold
