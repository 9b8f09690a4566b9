#pragma once

#include "rankfold/graph/layout/memory_estimate.h"

namespace rankfold::detail {

// The different vertices that a rank's edges name, ascending, and the place of each in that list.
class IdList {
 public:
  static constexpr std::uint32_t absent = UINT32_MAX;

  // Collective. `scan` gives `edges` ids, all below `total`. `held` bytes of the graph's share are
  // in use already.
  IdList(Engine& engine, std::uint64_t total, std::uint64_t edges,
         const Adjacency::ScanSources& scan, std::uint64_t held, CheckFit check);

  std::size_t size() const { return ids_.size(); }
  const Array<VertexId>& ids() const { return ids_; }
  Array<VertexId> take_ids() && { return std::move(ids_); }

  std::uint32_t place_of(VertexId id) const {
    if (places_.size() > 0) return places_[id] - 1;
    const VertexId* const end = ids_.begin() + starts_[(id >> shift_) + 1];
    const VertexId* const found =
        std::lower_bound<const VertexId*>(ids_.begin() + starts_[id >> shift_], end, id);
    return found != end && *found == id ? static_cast<std::uint32_t>(found - ids_.begin()) : absent;
  }
  void write_places(std::span<const VertexId> ids, std::uint32_t* places) const;
  void write_places(const Adjacency& graph, std::uint32_t* places) const;  // of all its sources

 private:
  void list_by_table(Engine& engine, std::uint64_t total, const Adjacency::ScanSources& scan,
                     CheckFit check);
  void list_by_sorting(Engine& engine, std::size_t room, const Adjacency::ScanSources& scan,
                       CheckFit check);

  Array<VertexId> ids_;
  Array<std::uint32_t> places_;  // from 1, for all ids, where that is small
  Array<std::uint32_t> starts_;  // or else a directory of the ids' high bits leaves a short search
  int shift_ = 0;
};

}  // namespace rankfold::detail
