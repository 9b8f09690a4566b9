#pragma once

#include "text/dedup/documents.h"

namespace jobs {

// Connected components by large and small stars (Kiveris and others, 2014). Each round is two
// sorts, which can spill, and the rounds grow with the logarithm of a chain's length. A link leads
// from a later document to an earlier one.
inline Duplicates clusters_of(Job& job, Duplicates links) {
  const auto both_ways = [](Position later, Position earlier, auto& emit) {
    emit(later, earlier);
    emit(earlier, later);
  };
  // A document's earlier neighbours, and itself, go to the first of those.
  const auto small_star = [](Position document, auto& neighbours, auto& emit) {
    std::optional<Position> first;
    Position last = document;
    for (const Position neighbour : neighbours) {
      if (neighbour != last)
        first ? emit(neighbour, *first) : emit(document, first.emplace(neighbour));
      last = neighbour;
    }
  };
  while (true) {
    Accumulator<std::uint64_t> unsettled(job.engine(), 0, std::plus{});
    // Its later neighbours go to its first neighbour, if that comes before it.
    const auto large_star = [&](Position document, auto& neighbours, auto& emit) {
      Position first = document;
      Position last = document;
      for (const Position neighbour : neighbours) {
        if (neighbour == last) continue;
        *unsettled += first < document ? 1U : 0U;
        first = std::min(first, neighbour);
        if (neighbour > document) emit(neighbour, first);
        last = neighbour;
      }
    };
    links = links.group<Position, Position>(both_ways, {.sort_values = true})
                .reduce<Position, Position>(large_star);
    if (unsettled.total() == 0) return links;
    links = links.group<Position, Position>(each_pair, {.sort_values = true})
                .reduce<Position, Position>(small_star);
  }
}

}  // namespace jobs
