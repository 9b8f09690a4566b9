#include "rankfold/graph/layout/id_list.h"

#include <numeric>

#include "rankfold/base/public/integers.h"
#include "rankfold/engine/sort/vector_sort.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

IdList::IdList(Engine& engine, std::uint64_t total, std::uint64_t edges,
               const Adjacency::ScanSources& scan, std::uint64_t held, CheckFit check) {
  if (total <= std::min<std::uint64_t>(edges, INT32_MAX) &&
      4 * total <= engine.pool.share(shares::places_of_ids)) {
    list_by_table(engine, total, scan, check);
    return;
  }
  const std::uint64_t room = engine.pool.share(shares::graph);
  list_by_sorting(engine, std::min(edges, (room - std::min(held, room)) / 20), scan, check);
  narrow<std::int32_t>(ids_.size());
  shift_ = static_cast<int>(std::bit_width(total / (ids_.size() / 2 + 1)));
  starts_ = Array<std::uint32_t>(engine.pool, (total >> shift_) + 2);
  for (const VertexId id : ids_) ++starts_[(id >> shift_) + 1];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
}

void IdList::write_places(std::span<const VertexId> ids, std::uint32_t* places) const {
  if (places_.size() == 0) {
    for (const VertexId id : ids) *places++ = place_of(id);
    return;
  }
  const std::uint32_t* const table = places_.data();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    __builtin_prefetch(table + ids[std::min(i + 96, ids.size() - 1)]);
    places[i] = table[ids[i]] - 1;
  }
}

void IdList::write_places(const Adjacency& graph, std::uint32_t* places) const {
  graph.scan_sources([&](std::span<const VertexId> sources) {
    write_places(sources, places);
    places += sources.size();
  });
}

void IdList::list_by_table(Engine& engine, std::uint64_t total, const Adjacency::ScanSources& scan,
                           CheckFit check) {
  places_ = Array<std::uint32_t>(engine.pool, total);
  scan([places = places_.data()](std::span<const VertexId> some) {
    for (const VertexId id : some) places[id] = 1;
  });
  std::uint32_t count = 0;
  for (std::uint32_t& place : places_) {
    count += place;
    place *= count;
  }
  check(count);
  ids_ = Array<VertexId>(engine.pool, count);
  for (VertexId id = 0; id < total; ++id) {
    if (places_[id] != 0) ids_[places_[id] - 1] = id;
  }
}

void IdList::list_by_sorting(Engine& engine, std::size_t room, const Adjacency::ScanSources& scan,
                             CheckFit check) {
  const Array<VertexId> seen(engine.pool, room);
  std::size_t count = 0;
  bool overflowed = false;
  const auto compact = [&] {
    vector_sort(seen.span().first(count));
    count =
        static_cast<std::size_t>(std::unique(seen.begin(), seen.begin() + count) - seen.begin());
  };
  scan([&](std::span<const VertexId> sources) {
    for (const VertexId id : sources) {
      if (count == seen.size() && !overflowed) {
        compact();
        overflowed = count > seen.size() / 16 * 15;
      }
      if (!overflowed) seen[count++] = id;
    }
  });
  compact();
  check(overflowed ? std::nullopt : std::optional(count));

  ids_ = Array<VertexId>(engine.pool, count);
  std::copy_n(seen.begin(), count, ids_.begin());
}

}  // namespace rankfold::detail
