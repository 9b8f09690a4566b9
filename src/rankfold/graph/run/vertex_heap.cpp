#include "rankfold/graph/run/vertex_heap.h"

#include <algorithm>

namespace rankfold::detail {

void VertexHeap::set(std::uint32_t vertex, double distance) {
  const bool is_new = places_[vertex] == 0;
  std::size_t at = is_new ? count_++ : places_[vertex] - 1;
  if (!is_new && distance > entries_[at].distance) return sink(at, {distance, vertex});
  for (; at > 0 && entries_[(at - 1) / children].distance > distance; at = (at - 1) / children)
    put(at, entries_[(at - 1) / children]);
  put(at, {distance, vertex});
}

void VertexHeap::sink(std::size_t at, HeapEntry entry) {
  while (children * at + 1 < count_) {
    const HeapEntry* const first = &entries_[children * at + 1];
    const HeapEntry* const nearest = std::ranges::min_element(
        first, std::min<const HeapEntry*>(first + children, entries_.data() + count_), {},
        &HeapEntry::distance);
    if (nearest->distance >= entry.distance) break;
    put(at, *nearest);
    at = static_cast<std::size_t>(nearest - entries_.data());
  }
  put(at, entry);
}

void VertexHeap::move_out(double up_to, VertexSet& into) {
  for (std::size_t moved = 0; count_ > 0 && least() <= up_to; ++moved) {
    if (moved > 8 + count_ / 128) return move_out_by_scanning(up_to, into);
    into.add(entries_[0].vertex);
    places_[entries_[0].vertex] = 0;
    if (--count_ > 0) sink(0, entries_[count_]);
  }
}

// Where many leave, building the heap afresh is cheaper.
void VertexHeap::move_out_by_scanning(double up_to, VertexSet& into) {
  std::size_t kept = 0;
  for (const HeapEntry entry : entries()) {
    if (entry.distance > up_to) {
      put(kept++, entry);
    } else {
      into.add(entry.vertex);
      places_[entry.vertex] = 0;
    }
  }
  count_ = kept;
  for (std::size_t at = (count_ + children - 1) / children; at-- > 0;) sink(at, entries_[at]);
}

}  // namespace rankfold::detail
