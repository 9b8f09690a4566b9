#pragma once

// Finds what a document repeats. Texts count as equal if their hashes of 64 bits are.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace rankfold::detail {

// Items are compared within runs of so many, which bounds the memory for a huge document. None that
// Gopher's rules keep has more tokens.
inline constexpr std::size_t most_compared_items = 150'000;

// Items by their hashes, with their lengths in characters.
class ItemRun {
 public:
  ItemRun();

  void add(std::uint64_t hash, std::size_t characters) {
    if (size_ == hashes_.size()) [[unlikely]]
      grow();
    hashes_[size_] = hash;
    ends_[size_ + 1] = ends_[size_] + static_cast<std::uint32_t>(characters);
    ++size_;
  }
  bool is_full() const { return size_ == most_compared_items; }
  void clear() { size_ = 0; }
  std::span<const std::uint64_t> hashes() const { return {hashes_.data(), size_}; }
  std::uint32_t characters(std::size_t first, std::size_t count) const {
    return ends_[first + count] - ends_[first];
  }

 private:
  void grow();

  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> ends_;
  std::size_t size_ = 0;
};

// The items that equal an earlier one.
struct RepeatCounts {
  std::uint64_t items = 0;
  std::uint64_t characters = 0;
};

// In characters, by the number of tokens.
struct NgramCover {
  static constexpr std::size_t longest = 10;
  static constexpr std::size_t shortest_repeat = 5;
  // The commonest n-gram's length with spaces, times its count. Ties go to the first.
  std::array<std::uint64_t, longest + 1> of_top{};
  // Without spaces. The scan jumps over each repeat, so that no token counts twice.
  std::array<std::uint64_t, longest + 1> of_repeats{};
};

class RepeatFinder {
 public:
  // Both add to their totals.
  void count_repeats(const ItemRun& items, RepeatCounts& total);
  void measure_ngrams(const ItemRun& tokens, NgramCover& total);

 private:
  void find_firsts(std::span<const std::uint64_t> hashes);
  void measure_candidates(const ItemRun& tokens, std::size_t n, NgramCover& total);
  void extend_candidates(const ItemRun& tokens, std::size_t n);

  std::vector<std::uint32_t> table_;
  // For each candidate, which is an n-gram that may occur twice.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> firsts_;  // the first candidate that equals it
  std::vector<std::uint32_t> counts_;  // at that first one
  std::vector<std::uint8_t> is_seen_;
};

}  // namespace rankfold::detail
