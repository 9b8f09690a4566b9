#pragma once

#include <span>

#include "rankfold/graph/layout/ghost_vertices.h"
#include "rankfold/graph/layout/memory_estimate.h"

namespace rankfold::detail {

// Each vertex's neighbours, side by side. Everything is collective.
class NeighbourLists {
 public:
  NeighbourLists(Engine& engine, const Adjacency& graph, CheckFit check);

  template <VertexValue T, class Visit>
  void gather(const T* values, Visit visit) {
    const T* const fetched = ghosts_.fetch(values);
    const auto local = comm_.agreement().forbid_collectives();
    T* const seen = reinterpret_cast<T*>(room_.data());
    const std::uint32_t* place = places_.data();
    for (std::size_t v = 0; v < ends_.size(); ++v) {
      T* next = seen;
      for (const std::uint32_t* const end = places_.data() + ends_[v]; place != end; ++place) {
        __builtin_prefetch(fetched + place[look_ahead]);
        *next++ = fetched[*place];
      }
      visit(v, std::span(seen, next));
      if (v % 4096 == 0) comm_.poll();
    }
  }

 private:
  static constexpr std::size_t look_ahead = 48;  // the places' array is that much longer

  Comm& comm_;
  Array<std::uint64_t> ends_;
  Array<std::uint32_t> places_;  // among the ghost vertices
  GhostVertices ghosts_;
  Array<std::uint64_t> room_;  // for the longest list's values
};

}  // namespace rankfold::detail
