#pragma once

#include <span>

#include "rankfold/graph/run/vertex_set.h"

namespace rankfold::detail {

// Vertices by their distance, each at most once.
class VertexHeap {
 public:
  struct HeapEntry {
    double distance;
    std::uint32_t vertex;
  };

  VertexHeap() = default;
  VertexHeap(Pool& pool, std::size_t vertices)
      : entries_(pool, vertices), places_(pool, vertices) {}

  bool empty() const { return count_ == 0; }
  double least() const { return entries_[0].distance; }
  std::span<const HeapEntry> entries() const { return {entries_.data(), count_}; }

  void set(std::uint32_t vertex, double distance);
  void move_out(double up_to, VertexSet& into);

 private:
  static constexpr std::size_t children = 4;

  void put(std::size_t at, HeapEntry entry) {
    entries_[at] = entry;
    places_[entry.vertex] = static_cast<std::uint32_t>(at + 1);
  }
  void sink(std::size_t at, HeapEntry entry);
  void move_out_by_scanning(double up_to, VertexSet& into);

  Array<HeapEntry> entries_;
  Array<std::uint32_t> places_;  // from 1
  std::size_t count_ = 0;
};

}  // namespace rankfold::detail
