#include "rankfold/engine/local_pairs.h"

#include <map>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

void KeySample::take(std::string_view key) {
  constexpr std::size_t longest = 256;
  while (until_next_ <= 0) {
    keys_.emplace_back(key.substr(0, longest));
    if (keys_.size() == 2 * most_) {
      for (std::size_t i = 0; i < most_; ++i) keys_[i] = std::move(keys_[2 * i + 1]);
      keys_.resize(most_);
      step_ *= 2;
    }
    until_next_ += step_;
  }
}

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

Spool& LocalPairs::seal() {
  if (!recent_.empty()) flush(0);
  spool_.seal();
  return spool_;
}

SegmentPlaces place_segments(Comm& comm,
                             const std::vector<std::pair<std::uint32_t, std::uint64_t>>& sizes) {
  std::map<std::uint32_t, std::uint64_t> all;
  for (const auto& of_rank : comm.all_gather(sizes)) all.insert(of_rank.begin(), of_rank.end());
  SegmentPlaces places;
  for (auto& [number, place] : all) {
    const std::uint64_t size = place;
    place = places.total;
    places.total += size;
  }
  for (const auto& own : sizes) places.starts.push_back(all.at(own.first));
  return places;
}

}  // namespace rankfold::detail
