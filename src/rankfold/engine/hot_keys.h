#pragma once

#include <unordered_map>

#include "rankfold/encoding/packed_key.h"
#include "rankfold/engine/local_pairs.h"

namespace rankfold::detail {

// The keys of a join that are too frequent for one rank, as a sample shows them. Each gets a grid
// of ranks (fragment and replicate): a left pair goes to all of one row, and a right pair to all of
// one column, so any two meet once.
class HotKeys {
 public:
  // Collective. Without `may_split_right`, a grid has one column, so a left pair meets all its
  // partners on one rank.
  HotKeys(LocalPairs& left, LocalPairs& right, bool may_split_right);

  static std::uint64_t hash_of(std::string_view key);

  // Gives `send` each rank that a pair of this side must go to.
  template <class Send>
  void route(std::string_view key, std::size_t side, Send send) {
    const std::uint64_t hash = hash_of(key);
    const auto found = grids_.empty() ? grids_.end() : grids_.find(hash);
    if (found == grids_.end()) return send(scale_hash(hash, ranks_));
    RankGrid& grid = found->second;
    const std::uint64_t own = grid.turn++ % grid.parts.at(side);
    for (std::uint64_t other = 0; other < grid.parts.at(1 - side); ++other)
      send((grid.first + (side == 0 ? own * grid.parts[1] + other : other * grid.parts[1] + own)) %
           ranks_);
  }

 private:
  struct RankGrid {
    std::uint64_t first;
    std::array<std::uint64_t, 2> parts;  // of each side
    std::uint64_t turn;
  };

  std::size_t ranks_;
  std::unordered_map<std::uint64_t, RankGrid> grids_;  // by hash
};

}  // namespace rankfold::detail
