#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "rankfold/graph/layout/bits.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// Some of the numbers below a limit. What it does costs by how many it holds.
class VertexSet {
 public:
  VertexSet() = default;
  VertexSet(Pool& pool, std::size_t limit)
      : bits_(pool, limit / 64 + 1), members_(pool, limit + 1) {}

  bool empty() const { return count_ == 0; }
  std::span<const std::uint32_t> members() const { return {members_.data(), count_}; }

  void add(std::uint32_t number) {
    members_[count_] = number;
    count_ += set_bit(bits_.data(), number) ? 0U : 1U;
  }
  void sort() {
    if (count_ < bits_.size() / 16) return std::sort(members_.begin(), members_.begin() + count_);
    std::uint32_t* next = members_.data();
    for (std::uint32_t word = 0; word < bits_.size(); ++word) {
      for (std::uint64_t left = bits_[word]; left != 0; left &= left - 1)
        *next++ = 64 * word + static_cast<std::uint32_t>(std::countr_zero(left));
    }
  }
  void clear() {
    for (const std::uint32_t number : members()) bits_[number / 64] = 0;
    count_ = 0;
  }

 private:
  Array<std::uint64_t> bits_;
  Array<std::uint32_t> members_;
  std::size_t count_ = 0;
};

}  // namespace rankfold::detail
