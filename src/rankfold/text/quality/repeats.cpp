// Repeated n-grams are found by refinement, as in the Apriori method: an n-gram can occur twice
// only if both (n - 1)-grams in it do. In ordinary text few are left after the bigrams.

#include "rankfold/text/quality/repeats.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "rankfold/text/word_hash.h"

namespace rankfold::detail {

ItemRun::ItemRun() : ends_(1) {}

void ItemRun::grow() {
  hashes_.resize(std::clamp<std::size_t>(2 * size_, 256, most_compared_items));
  ends_.resize(hashes_.size() + 1);
}

void RepeatFinder::find_firsts(std::span<const std::uint64_t> hashes) {
  // A sparse table seldom needs a second probe.
  const std::size_t slots = std::bit_ceil(hashes.size() * (hashes.size() < 4096 ? 8 : 2) + 2);
  const int shift = std::countl_zero(slots - 1);
  constexpr std::uint32_t vacant = UINT32_MAX;
  table_.assign(slots, vacant);
  firsts_.resize(hashes.size());
  counts_.assign(hashes.size(), 0);
  for (std::uint32_t i = 0; i < hashes.size(); ++i) {
    std::size_t slot = hashes[i] >> shift;
    std::uint32_t first = std::min(table_[slot], i);
    while (hashes[first] != hashes[i]) {
      slot = (slot + 1) & (slots - 1);
      first = std::min(table_[slot], i);
    }
    table_[slot] = firsts_[i] = first;
    ++counts_[first];
  }
}

void RepeatFinder::count_repeats(const ItemRun& items, RepeatCounts& total) {
  find_firsts(items.hashes());
  for (std::size_t i = 0; i < firsts_.size(); ++i) {
    if (firsts_[i] == i) continue;
    ++total.items;
    total.characters += items.characters(i, 1);
  }
}

void RepeatFinder::measure_ngrams(const ItemRun& tokens, NgramCover& total) {
  const std::span<const std::uint64_t> words = tokens.hashes();
  if (words.size() < 2) return;
  places_.resize(words.size() - 1);
  hashes_.resize(places_.size());
  std::iota(places_.begin(), places_.end(), 0);
  for (std::size_t i = 0; i < hashes_.size(); ++i)
    hashes_[i] = scrambled(words[i] * rolling_base + words[i + 1]);
  for (std::size_t n = 2; n <= std::min(NgramCover::longest, words.size()); ++n) {
    if (n > 2) extend_candidates(tokens, n);
    find_firsts(hashes_);
    measure_candidates(tokens, n, total);
  }
}

void RepeatFinder::measure_candidates(const ItemRun& tokens, std::size_t n, NgramCover& total) {
  std::uint32_t most = 1;
  for (const std::uint32_t count : counts_) most = std::max(most, count);
  const std::size_t top =
      most == 1
          ? 0
          : places_[static_cast<std::size_t>(std::ranges::find(counts_, most) - counts_.begin())];
  total.of_top[n] += std::uint64_t{most} * (tokens.characters(top, n) + n - 1);
  if (most == 1 || n < NgramCover::shortest_repeat) return;
  is_seen_.assign(places_.size(), 0);
  for (std::size_t i = 0, next = 0; i < places_.size(); ++i) {
    if (places_[i] < next || std::exchange(is_seen_[firsts_[i]], 1) == 0) continue;
    total.of_repeats[n] += tokens.characters(places_[i], n);
    next = places_[i] + n;
  }
}

void RepeatFinder::extend_candidates(const ItemRun& tokens, std::size_t n) {
  std::size_t kept = 0;
  bool was_repeated = false;
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const bool is_repeated = counts_[firsts_[i]] > 1;
    const bool are_both = std::exchange(was_repeated, is_repeated) & is_repeated;
    if (!are_both || places_[i] != places_[i - 1] + 1) continue;
    const std::uint32_t place = places_[i - 1];
    hashes_[kept] = scrambled(hashes_[i - 1] * rolling_base + tokens.hashes()[place + n - 1]);
    places_[kept++] = place;
  }
  places_.resize(kept);
  hashes_.resize(kept);
}

}  // namespace rankfold::detail
