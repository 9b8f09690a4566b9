#include "rankfold/graph/layout/mirrors.h"

#include <bit>
#include <numeric>

namespace rankfold::detail {

Mirrors::Mirrors(Engine& engine, std::size_t vertices, GhostVertices& ghosts)
    : starts_(engine.pool, vertices + 2), mirrors_(engine.pool, ghosts.asked().size()) {
  auto* const own = ghosts.prepare<std::uint64_t>();
  const auto rank = static_cast<std::uint32_t>(engine.comm.rank());
  for (std::uint32_t place = 0; place < ghosts.size(); ++place)
    own[place] = std::bit_cast<std::uint64_t>(Mirror{place, rank});
  const auto* arrived = ghosts.send<std::uint64_t>();
  for (const std::uint32_t vertex : ghosts.asked()) ++starts_[vertex + 2];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  for (const std::uint32_t vertex : ghosts.asked())
    mirrors_[starts_[vertex + 1]++] = std::bit_cast<Mirror>(*arrived++);
}

}  // namespace rankfold::detail
