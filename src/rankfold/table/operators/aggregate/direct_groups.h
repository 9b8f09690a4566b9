#pragma once

#include <algorithm>

#include "rankfold/columns/column.h"

namespace rankfold::detail {

// Remembers the groups of keys that have few possible values: indices of dictionaries, and integers
// in a small range. Such a key is a place in an array, and needs no hashing.
class DirectGroups {
 public:
  static constexpr std::uint32_t unknown = UINT32_MAX;

  // Whether a batch has such keys. Only then may its rows be looked up.
  bool start_batch(std::span<const ColumnPtr> keys, std::size_t rows);
  std::uint32_t& group_of(std::size_t row) { return groups_[places_[row]]; }
  void forget() { std::ranges::fill(groups_, unknown); }

 private:
  struct KeyBounds {
    ColumnPtr dictionary = nullptr;
    std::int64_t least = 0;
    std::uint64_t size = 0;  // a null comes after those
    std::int32_t scale = 0;
  };

  static bool widen(KeyBounds& range, const Column& key);  // returns whether it had to

  std::vector<KeyBounds> ranges_;
  std::vector<std::uint32_t> groups_;
  std::vector<std::uint32_t> places_;
  std::size_t batches_to_pass_ = 0;
  std::size_t growths_ = 0;  // in the last batches, one after another
};

}  // namespace rankfold::detail
