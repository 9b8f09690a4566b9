#pragma once

#include <bit>

#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// Sums weights by key, for a few edges at a time. It uses only as much of its hash table as those
// need, so it stays in the cache where an array over all keys would not.
class WeightSums {
 public:
  struct WeightSum {
    std::uint64_t weight;  // 0 in an empty slot
    std::uint32_t key;
  };

  explicit WeightSums(Pool& pool) : pool_(pool) {}

  // `produce(add)` calls `add(key, weight)` at most `edges` times, with keys below `keys`. Then
  // `visit(key, sum)` is called for each key with any weight.
  template <class Produce, class Visit>
  void sum(std::uint64_t edges, std::size_t keys, Produce produce, Visit visit) {
    const std::size_t size =
        std::bit_ceil(std::min({16 * edges, 2 * edges + 1024, std::uint64_t{keys}}));
    if (size > slots_.size()) [[unlikely]]
      grow(size);
    WeightSum* const slots = slots_.data();
    std::uint32_t* const used = used_.data();
    std::size_t count = 0;
    produce([&, mask = size - 1](std::uint32_t key, std::uint64_t weight) {
      std::size_t at = key & mask;
      // The product avoids a branch on whether the key is new.
      while ((slots[at].key ^ key) * std::min<std::uint64_t>(slots[at].weight, 1) != 0)
        [[unlikely]] at = (at + (key * 0x9e3779b97f4a7c15 >> 32U | 1U)) & mask;
      used[count] = static_cast<std::uint32_t>(at);
      count +=
          static_cast<std::size_t>(slots[at].weight == 0) & static_cast<std::size_t>(weight > 0);
      slots[at] = {slots[at].weight + weight, key};
    });
    for (const std::uint32_t at : std::span(used, count))
      visit(slots[at].key, std::exchange(slots[at].weight, 0));
  }

 private:
  void grow(std::size_t size) {
    slots_ = {};
    slots_ = Array<WeightSum>(pool_, size);
    used_ = Array<std::uint32_t>(pool_, size + 1);
  }

  Pool& pool_;
  Array<WeightSum> slots_;
  Array<std::uint32_t> used_;
};

}  // namespace rankfold::detail
