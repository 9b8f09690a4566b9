#pragma once

#include "text/dedup/bands.h"
#include "text/dedup/clusters.h"
#include "text/dedup/meeting.h"

namespace jobs {

// Documents with an equal band form a bucket. Each sends its sketch once to the first of each
// bucket that it is in, however many bands those two share, and there the sketches are compared. So
// a document that is like no other moves only the hashes of its bands.
inline Duplicates near_duplicates(Job& job, const Documents& documents, double threshold) {
  const auto by_band = [](Nothing, const std::pair<Document, Position>& placed, auto& emit) {
    const std::string& print = placed.first.print;
    for (std::size_t at = MinHash::size; at < print.size(); at += sizeof(std::uint64_t))
      emit(bytes_at<std::uint64_t>(print, at), placed.second);
  };
  const auto invite = [](std::uint64_t, auto& positions, auto& emit) {
    Position first = 0;
    std::uint64_t count = 0;
    for (const Position position : positions) {
      if (count == 0) first = position;
      if (count == 1) emit(first, first);
      if (count++ > 0) emit(position, first);
    }
  };
  const auto invited =
      documents.with_positions().group<std::uint64_t, Position>(by_band).reduce<Position, Position>(
          invite);

  using Guest = std::pair<Position, std::string>;  // with its sketch
  std::optional<std::pair<Position, Position>> last;
  const auto send_sketch = [&](Nothing, const Document& document, Position position, Position host,
                               auto& emit) {
    if (last != std::pair(position, host))
      emit(host, std::pair(position, std::string_view(document.print).substr(0, MinHash::size)));
    last = {position, host};
  };
  Meeting meeting(threshold);
  const auto compare = [&](Position, auto& guests, auto& emit) {
    meeting.start();
    for (const auto& [position, sketch] : guests)
      meeting.add(position, bytes_at<MinHash::Sketch>(sketch, 0),
                  [&](Position later, Position earlier) { emit(later, earlier); });
  };
  return clusters_of(job, documents.at_positions<Position, Guest>(invited, send_sketch)
                              .group<Position, Guest>(each_pair)
                              .reduce<Position, Position>(compare));
}

}  // namespace jobs
