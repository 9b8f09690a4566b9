#include "rankfold/graph/public/pointers.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/engine/sort/vector_sort.h"

namespace rankfold {

using namespace detail;

// Each id is asked for once, however many point at it, so that a popular vertex floods no rank.
Pointers::Pointers(Engine& engine, const Ownership& vertices, const Array<VertexId>& ids)
    : vertices_(vertices.count()), places_(engine.pool, ids.size()) {
  Array<VertexId> different;
  {
    // Most point where another just did, and need no place in the sort.
    constexpr std::uint32_t like_vertex = 1U << 31;
    std::array<std::uint32_t, 256> recent{};
    const Array<Uint128> sorted(engine.pool, ids.size());
    std::size_t unlike = 0;
    for (std::uint32_t v = 0; v < ids.size(); ++v) {
      if (ids[v] >= vertices.total())
        throw Error("a vertex program points at a vertex that does not exist");
      std::uint32_t& earlier = recent[ids[v] % recent.size()];
      if (v > 0 && ids[earlier] == ids[v]) {
        places_[v] = like_vertex | earlier;
      } else {
        earlier = v;
        sorted[unlike++] = Uint128{ids[v]} << 64 | v;
      }
    }
    vector_sort(sorted.span().first(unlike));
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < unlike; ++i) {
      if (i == 0 || sorted[i] >> 64 != sorted[i - 1] >> 64) ++count;
      places_[static_cast<std::size_t>(sorted[i])] = count - 1;
    }
    for (std::uint32_t& place : places_) {
      if (place >= like_vertex) place = places_[place - like_vertex];
    }
    different = Array<VertexId>(engine.pool, count);
  }
  for (std::size_t v = 0; v < ids.size(); ++v) different[places_[v]] = ids[v];
  ghosts_ = GhostVertices(engine, vertices, std::move(different), [](std::uint64_t) {});
}

}  // namespace rankfold
