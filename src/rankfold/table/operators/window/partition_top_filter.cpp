#include "rankfold/table/operators/window/partition_top_filter.h"

#include <algorithm>

namespace rankfold::detail {

std::vector<std::uint32_t> PartitionTopFilter::contenders(const Column& partitions,
                                                          const Column& orders) {
  std::vector<std::uint32_t> rows;
  std::uint32_t next = 0;
  const auto look_up = [&] {
    waiting_.look_up(table_, [&](std::size_t /*position*/, const PackedKey& key, auto& slot) {
      const std::uint32_t row = next++;
      const std::string_view order = orders.texts()[row].substr(0, 8);
      const std::uint64_t start =
          __builtin_bswap64(load_short(order)[0]) &
          (order.size() == 8 ? UINT64_MAX : ~(UINT64_MAX >> (8 * order.size())));
      if (slot.key.empty()) {
        table_.fill(slot, key, {UINT64_MAX, heaps_.size()});
        heaps_.resize(heaps_.size() + count_, UINT64_MAX);
      }
      if (start > slot.value.worst) return;
      rows.push_back(row);
      const auto heap = heaps_.begin() + static_cast<std::ptrdiff_t>(slot.value.heap);
      const auto end = heap + static_cast<std::ptrdiff_t>(count_);
      std::pop_heap(heap, end);
      end[-1] = start;
      std::push_heap(heap, end);
      slot.value.worst = *heap;
    });
    make_room();
  };
  for (const std::string_view key : partitions.texts()) {
    if (waiting_.push(key, look_up) + 1 == batch_size) look_up();
  }
  look_up();
  return rows;
}

void PartitionTopFilter::make_room() {
  const std::size_t of_heaps = heaps_.size() * sizeof(std::uint64_t);
  const bool must_grow = !table_.has_room_for(batch_size);
  if (table_.bytes() + of_heaps + (must_grow ? 2 * table_.slot_bytes() : 0) > memory_) {
    table_.clear();
    heaps_.clear();
  } else if (must_grow) {
    table_.grow();
  }
  lease_.resize(heaps_.size() * sizeof(std::uint64_t));
}

}  // namespace rankfold::detail
