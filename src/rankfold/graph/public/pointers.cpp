#include "rankfold/graph/public/pointers.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/engine/vector_sort.h"

namespace rankfold {

using namespace detail;

// Each id is asked for once, however many point at it, so that a popular vertex floods no rank.
Pointers::Pointers(Engine& engine, const Ownership& vertices, const Array<VertexId>& ids)
    : places_(engine.pool, ids.size()) {
  Array<VertexId> different;
  {
    const Array<Uint128> sorted(engine.pool, ids.size());
    for (std::size_t v = 0; v < ids.size(); ++v) {
      if (ids[v] >= vertices.total())
        throw Error("a vertex program points at a vertex that does not exist");
      sorted[v] = Uint128{ids[v]} << 64 | v;
    }
    vector_sort(sorted.span());
    std::uint32_t count = 0;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      if (i == 0 || sorted[i] >> 64 != sorted[i - 1] >> 64) ++count;
      places_[static_cast<std::size_t>(sorted[i])] = count - 1;
    }
    different = Array<VertexId>(engine.pool, count);
  }
  for (std::size_t v = 0; v < ids.size(); ++v) different[places_[v]] = ids[v];
  contacts_ = Contacts(engine, vertices, std::move(different), [](std::uint64_t) {});
}

}  // namespace rankfold
