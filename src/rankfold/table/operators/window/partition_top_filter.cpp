#include "rankfold/table/operators/window/partition_top_filter.h"

#include <algorithm>

namespace rankfold::detail {

std::vector<std::uint32_t> PartitionTopFilter::contenders(const Column& partitions,
                                                          const Column& orders) {
  std::vector<std::uint32_t> rows;
  std::uint32_t next = 0;
  struct Candidate {
    Contenders* partition;
    std::uint64_t start;
    std::uint32_t row;
  };
  std::array<Candidate, batch_size> candidates;  // whose heaps are fetched meanwhile
  const auto look_up = [&] {
    std::size_t count = 0;
    waiting_.look_up(table_, [&](std::size_t /*position*/, const PackedKey& key, auto& slot) {
      const std::string_view order = orders.texts()[next].substr(0, 8);
      const std::uint64_t start =
          __builtin_bswap64(load_short(order)[0]) &
          (order.size() == 8 ? UINT64_MAX : ~(UINT64_MAX >> (8 * order.size())));
      if (slot.key.empty()) [[unlikely]] {
        table_.fill(slot, key, {UINT64_MAX, heaps_.size()});
        heaps_.resize(heaps_.size() + count_, UINT64_MAX);
      }
      candidates[count] = {&slot.value, start, next++};
      count += start <= slot.value.worst ? 1U : 0U;
    });
    for (const Candidate& candidate : std::span(candidates).first(count))
      __builtin_prefetch(&heaps_[candidate.partition->heap]);
    for (const auto& [partition, start, row] : std::span(candidates).first(count)) {
      if (start > partition->worst) continue;
      rows.push_back(row);
      const std::span heap = std::span(heaps_).subspan(partition->heap, count_);
      std::ranges::pop_heap(heap);
      heap.back() = start;
      std::ranges::push_heap(heap);
      partition->worst = heap.front();
    }
    make_room();
  };
  for (const std::string_view key : partitions.texts()) {
    if (waiting_.push(key, look_up) + 1 == batch_size) look_up();
  }
  look_up();
  return rows;
}

void PartitionTopFilter::make_room() {
  const std::size_t of_heaps = 3 * heaps_.size() * sizeof(std::uint64_t);  // while they move
  const bool must_grow = !table_.has_room_for(batch_size);
  if (table_.bytes() + of_heaps + (must_grow ? 2 * table_.slot_bytes() : 0) > memory_) {
    table_.clear();
    heaps_.clear();
  } else if (must_grow) {
    table_.grow();
  }
  lease_.resize(heaps_.capacity() * sizeof(std::uint64_t));
}

}  // namespace rankfold::detail
