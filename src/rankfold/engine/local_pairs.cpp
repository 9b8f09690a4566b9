#include "rankfold/engine/local_pairs.h"

#include <map>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/via_root.h"

namespace rankfold::detail {

std::uint64_t LocalPairs::count() const {
  std::uint64_t count = 0;
  for (const Segment& segment : segments_) count += segment.records;
  return count;
}

std::vector<std::pair<std::uint32_t, std::uint64_t>> LocalPairs::segment_sizes() const {
  std::vector<std::pair<std::uint32_t, std::uint64_t>> sizes;
  sizes.reserve(segments_.size());
  for (const Segment& segment : segments_) sizes.emplace_back(segment.number, segment.records);
  return sizes;
}

void LocalPairs::flush(std::size_t last_record_bytes) {
  engine_.check_pair_size(last_record_bytes);
  engine_.comm.poll();
  spool_.append(recent_.view());
  recent_.clear();
  if (recent_.capacity() > mib) recent_ = Bytes();
}

void LocalPairs::clear() {
  spool_.clear();
  recent_.clear();
  segments_.clear();
}

Spool& LocalPairs::seal() {
  if (!recent_.empty()) flush(0);
  spool_.seal();
  return spool_;
}

SegmentPlaces place_segments(Comm& comm,
                             const std::vector<std::pair<std::uint32_t, std::uint64_t>>& sizes) {
  SegmentPlaces places;
  std::tie(places.starts, places.total) = ask_root(comm, sizes, [](const auto& by_rank) {
    std::map<std::uint32_t, std::uint64_t> all;
    for (const auto& of_rank : by_rank) all.insert(of_rank.begin(), of_rank.end());
    std::uint64_t total = 0;
    for (auto& [number, place] : all) {
      const std::uint64_t size = place;
      place = total;
      total += size;
    }
    std::vector<std::pair<std::vector<std::uint64_t>, std::uint64_t>> answers(by_rank.size(),
                                                                              {{}, total});
    for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
      for (const auto& segment : by_rank[rank])
        answers[rank].first.push_back(all.at(segment.first));
    }
    return answers;
  });
  return places;
}

}  // namespace rankfold::detail
