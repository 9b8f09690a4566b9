#include "rankfold/graph/layout/ghost_vertices.h"

#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

GhostVertices::GhostVertices(Engine& engine, const Ownership& vertices, Array<VertexId> ids,
                             FunctionRef<void(std::uint64_t)> check)
    : inbox_(std::move(ids)), bytes_sent_(&engine.report.counter("bytes_sent")) {
  std::vector<std::uint64_t> counts;
  for (const VertexId* from = inbox_.begin(); counts.size() < engine.comm.ranks();) {
    const VertexId* to =
        std::lower_bound(inbox_.begin(), inbox_.end(), vertices.first_of(counts.size() + 1));
    counts.push_back(static_cast<std::uint64_t>(to - from));
    from = to;
  }
  pattern_ = ExchangePattern(engine.comm, engine.grid, counts);
  check(pattern_.departing() + pattern_.arriving());
  scratch_ = Array<std::uint64_t>(engine.pool, pattern_.scratch_elements());
  outbox_ = Array<std::uint64_t>(engine.pool, pattern_.arriving());
  asked_ = Array<std::uint32_t>(engine.pool, pattern_.arriving());
  *bytes_sent_ += pattern_.send(inbox_.data(), outbox_.data(), scratch_.data());
  const VertexId first = vertices.first();
  std::ranges::transform(outbox_, asked_.begin(),
                         [first](VertexId id) { return static_cast<std::uint32_t>(id - first); });
}

}  // namespace rankfold::detail
