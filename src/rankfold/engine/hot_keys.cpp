#include "rankfold/engine/hot_keys.h"

#include <map>
#include <random>

#include "rankfold/comm/via_root.h"

namespace rankfold::detail {
namespace {

using Hashes = std::vector<std::uint64_t>;
using PairsOfSides = std::array<double, 2>;

// About one pair in `step`.
Hashes sample_keys(LocalPairs& pairs, std::uint64_t step) {
  std::minstd_rand random(static_cast<std::uint32_t>(pairs.engine().comm.rank()) * 7919 + 1);
  Hashes hashes;
  Observer no_observer;
  std::uint64_t until_next = random() % step;
  pairs.scan(Spool::Reader::keep, no_observer, [&](const EncodedPair& pair) {
    if (until_next-- > 0) return;
    hashes.push_back(HotKeys::hash_of(pair.key));
    until_next = random() % (2 * step - 1);
  });
  return hashes;
}

// The fewest parts with which no rank gets more than its limit of the input or of the result.
std::array<std::uint64_t, 2> parts_for(PairsOfSides pairs, double most_input, double most_results,
                                       std::uint64_t ranks, bool may_split_right) {
  std::array<std::uint64_t, 2> parts{1, 1};
  while (true) {
    const double left = pairs[0] / static_cast<double>(parts[0]);
    const double right = pairs[1] / static_cast<double>(parts[1]);
    const std::size_t side = may_split_right && right > left ? 1 : 0;
    const std::uint64_t more =
        std::min(parts.at(side) + (parts.at(side) + 3) / 4, ranks / parts.at(1 - side));
    const bool is_small =
        left + (may_split_right ? right : 0) <= most_input && left * right <= most_results;
    if (is_small || more == parts.at(side) || (side == 0 ? left : right) <= 1) return parts;
    parts.at(side) = more;
  }
}

}  // namespace

std::uint64_t HotKeys::hash_of(std::string_view key) { return PackedKey::spread_of(key, 1); }

HotKeys::HotKeys(LocalPairs& left, LocalPairs& right, bool may_split_right)
    : ranks_(left.engine().comm.ranks()) {
  constexpr std::uint64_t samples_for_each_rank = 256;
  constexpr double parts_for_each_rank = 8;
  if (ranks_ == 1) return;
  Comm& comm = left.engine().comm;
  std::array<std::uint64_t, 2> totals{left.count(), right.count()};
  comm.sum(totals);
  std::array<std::uint64_t, 2> steps{};
  for (std::size_t side = 0; side < 2; ++side)
    steps.at(side) = totals.at(side) / (samples_for_each_rank * ranks_) + 1;

  // Four numbers for each: its hash, its first rank, and its parts.
  const auto choose = [&](const std::vector<std::vector<Hashes>>& of_ranks) {
    std::map<std::uint64_t, PairsOfSides> counts;
    for (const std::vector<Hashes>& of_sides : of_ranks) {
      for (std::size_t side = 0; side < 2; ++side) {
        for (const std::uint64_t hash : of_sides[side])
          counts[hash].at(side) += static_cast<double>(steps.at(side));
      }
    }
    const auto input = static_cast<double>(totals[0] + totals[1]);
    double results = input;
    for (const auto& [hash, pairs] : counts) results += pairs[0] * pairs[1];
    const double shares = parts_for_each_rank * static_cast<double>(ranks_);
    Hashes chosen;
    for (std::uint64_t next_rank = 0; const auto& [hash, pairs] : counts) {
      const auto [rows, columns] =
          parts_for(pairs, input / shares, results / shares, ranks_, may_split_right);
      if (rows * columns > 1)
        chosen.insert(chosen.end(),
                      {hash, std::exchange(next_rank, next_rank + rows * columns), rows, columns});
    }
    return chosen;
  };
  const Hashes hot = fold_at_root(
      comm, std::vector{sample_keys(left, steps[0]), sample_keys(right, steps[1])}, choose);
  std::minstd_rand random(static_cast<std::uint32_t>(comm.rank()) * 7919 + 1);
  for (std::size_t i = 0; i < hot.size(); i += 4)
    grids_[hot[i]] = {hot[i + 1], {hot[i + 2], hot[i + 3]}, random()};
}

}  // namespace rankfold::detail
