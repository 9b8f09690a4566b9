#include "rankfold/graph/layout/ghost_vertices.h"

#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

Contacts::Contacts(Engine& engine, const Ownership& vertices, Array<VertexId> ids,
                   FunctionRef<void(std::uint64_t)> check)
    : inbox_(std::move(ids)), bytes_sent_(&engine.report.counter("bytes_sent")) {
  std::vector<std::uint64_t> counts;
  for (const VertexId* from = inbox_.begin(); counts.size() < engine.comm.ranks();) {
    const VertexId* to =
        std::lower_bound(inbox_.begin(), inbox_.end(), vertices.first_of(counts.size() + 1));
    counts.push_back(static_cast<std::uint64_t>(to - from));
    from = to;
  }
  route_ = Route(engine.comm, engine.grid, counts);
  check(route_.departing() + route_.arriving());
  scratch_ = Array<std::uint64_t>(engine.pool, route_.scratch_elements());
  outbox_ = Array<std::uint64_t>(engine.pool, route_.arriving());
  asked_ = Array<std::uint32_t>(engine.pool, route_.arriving());
  *bytes_sent_ += route_.send(inbox_.data(), outbox_.data(), scratch_.data());
  const VertexId first = vertices.first();
  std::ranges::transform(outbox_, asked_.begin(),
                         [first](VertexId id) { return static_cast<std::uint32_t>(id - first); });
}

}  // namespace rankfold::detail
