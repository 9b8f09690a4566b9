#pragma once

#include "rankfold/graph/layout/ghost_vertices.h"
#include "rankfold/memory/public/array.h"

namespace rankfold {

// Ids of vertices anywhere in the graph, mostly one for each of this rank's. All is collective.
class Pointers {
 public:
  Pointers(detail::Engine& engine, const detail::Ownership& vertices, const Array<VertexId>& ids);

  // out[v] = values[ids[v]]
  template <VertexValue T>
  void gather(const Array<T>& values, const Array<T>& out) {
    detail::require(values.size() >= vertices_ && out.size() >= places_.size(),
                    "both arrays come from array()");
    const T* fetched = ghosts_.fetch(values.data());
    for (std::size_t v = 0; v < places_.size(); ++v) out[v] = fetched[places_[v]];
  }

  // into[ids[v]] = combine(into[ids[v]], values[v]), in no fixed order: hence integers only.
  template <class Combine>
  void scatter(const Array<std::uint64_t>& values, const Array<std::uint64_t>& into,
               std::uint64_t identity, Combine combine) {
    std::uint64_t* combined = ghosts_.prepare(identity);
    for (std::size_t v = 0; v < places_.size(); ++v)
      combined[places_[v]] = combine(combined[places_[v]], values[v]);
    ghosts_.deliver(into.data(), combine);
  }

 private:
  std::size_t vertices_;
  Array<std::uint32_t> places_;
  detail::GhostVertices ghosts_;
};

}  // namespace rankfold
