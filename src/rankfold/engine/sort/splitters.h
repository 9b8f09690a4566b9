#pragma once

#include <string>
#include <vector>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/local_pairs.h"

namespace rankfold::detail {

// Which records a sort must keep on one rank.
struct Together {
  std::size_t key_bytes;  // those whose keys share so many first bytes,
  bool may_part =
      false;  // unless they may be split, and then equal keys stay in order of rank and number
};
using TogetherRule = FunctionRef<Together(std::string_view key)>;

inline constexpr auto equal_keys_together = [](std::string_view key) {
  return Together{key.size()};
};
inline constexpr auto nothing_together = [](std::string_view key) {
  return Together{key.size(), true};
};

// Where each rank's range of a sort begins. They come from a sample of 256 keys for each rank, at
// random places in the bytes. The ranks sort the sample among themselves, so that none holds more
// than a few keys for each rank. A splitter can fall within a run of one key, by the records'
// places.
class Splitters {
 public:
  Splitters(LocalPairs& records, TogetherRule together);  // collective

  // `number` counts this rank's records from 0.
  std::size_t rank_for(std::string_view key, std::uint64_t number) const {
    if (!common_.empty()) {
      if (!key.starts_with(common_)) return key < common_ ? 0 : splitters_.size();
      key.remove_prefix(common_.size());
    }
    const std::uint64_t start = start_of(key);
    std::size_t rank = 0;
    for (std::size_t step = starts_.size() / 2; step > 0; step /= 2)
      rank += step * static_cast<std::size_t>(starts_[rank + step - 1] < start);
    return starts_[rank] == start ? search(key, number) : rank;
  }
  // How many splitters fall among the records whose keys go on from `start`.
  std::size_t count_within(std::string_view start) const;
  // Whether the next rank has records with this key too, given that this one has.
  bool goes_on_past_this_rank(std::string_view key) const {
    return rank_ < splitters_.size() && key.starts_with(common_) &&
           key.substr(common_.size()) == std::get<0>(splitters_[rank_]);
  }

 private:
  using Splitter = std::tuple<std::string, std::uint32_t, std::uint64_t>;  // key, rank, number

  // The first bytes of a key as a number, which decides most comparisons without a branch.
  static std::uint64_t start_of(std::string_view key) {
    const std::uint64_t mask =
        key.size() >= 8 ? ~std::uint64_t{0} : ~(~std::uint64_t{0} >> (8 * key.size()));
    return __builtin_bswap64(load_short(key.substr(0, 8))[0]) & mask;
  }
  std::size_t search(std::string_view key, std::uint64_t number) const;

  std::uint32_t rank_;
  std::string common_;  // the start of all sampled keys, which the splitters leave out
  std::vector<Splitter> splitters_;
  std::vector<std::uint64_t> starts_;
};

}  // namespace rankfold::detail
