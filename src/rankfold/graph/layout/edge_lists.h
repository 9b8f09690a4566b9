#pragma once

#include "rankfold/graph/layout/id_list.h"

namespace rankfold::detail {

// Compressed sparse rows: for each of a rank's vertices, the places of its neighbours.
struct EdgeLists {
  static constexpr std::size_t look_ahead = 64;  // the places' array is that much longer

  EdgeLists() = default;
  EdgeLists(Pool& pool, std::size_t vertices, std::uint64_t edges, bool has_weights)
      : starts(pool, vertices + 2),
        places(pool, edges + look_ahead),
        weights(pool, has_weights ? edges : 0) {}

  std::span<const std::uint32_t> of(std::size_t vertex) const {
    return {places.data() + starts[vertex], places.data() + starts[vertex + 1]};
  }

  Array<std::uint64_t> starts;
  Array<std::uint32_t> places;
  Array<std::uint64_t> weights;  // empty if all are 1
};

// Numbers a rank's own vertices from 0, and then the ghost vertices that some edges name.
class PlaceNumbers {
 public:
  // Collective. `scan` gives the ids at the far ends of so many edges.
  PlaceNumbers(Engine& engine, const Ownership& vertices, std::uint64_t edges,
               const Adjacency::ScanSources& scan, CheckFit check);

  std::size_t size() const { return own_ + ghosts_.size(); }
  std::uint32_t place_of(VertexId id) const {
    return static_cast<std::uint32_t>(id - first_ < own_ ? id - first_
                                                         : own_ + ghosts_.place_of(id));
  }
  Array<VertexId> take_ghosts() && { return std::move(ghosts_).take_ids(); }

 private:
  VertexId first_;
  std::size_t own_;
  IdList ghosts_;
};

// Collective. Self-loops go to `loops`, twice each, unless that is empty. Weights become integers:
// all are multiplied by one power of two, and rounded.
EdgeLists list_edges(Engine& engine, const Adjacency& graph, const PlaceNumbers& numbers,
                     EdgeWeights weights, const Array<std::uint64_t>& loops);

}  // namespace rankfold::detail
