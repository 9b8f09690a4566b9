#include "rankfold/engine/placed_values.h"

#include <fmt/format.h>

#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

PlacedValues::PlacedValues(SegmentSizes sizes, Pairs& by_position)
    : sizes_(std::move(sizes)),
      sorter_(by_position.engine(), by_position.engine().pool.share(shares::placed_values)) {
  Engine& engine = by_position.engine();
  const Phase phase(engine.report, "look up");
  const SegmentPlaces places = place_segments(engine.comm, sizes_);
  starts_ = places.starts;
  std::vector<std::uint64_t> own;
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    if (sizes_[i].second > 0) own.push_back(starts_[i]);
  }
  std::vector<std::pair<std::uint64_t, std::size_t>> holders;  // from each start on
  for (std::size_t rank = 0; const auto& of_rank : engine.comm.all_gather(own)) {
    for (const std::uint64_t start : of_rank) holders.emplace_back(start, rank);
    ++rank;
  }
  std::ranges::sort(holders);

  Shuffle shuffle(engine, [this](std::string_view arrived) { sorter_.add_all(arrived); });
  Bytes key;
  by_position.own(Order::any).scan(Spool::Reader::keep, shuffle, [&](const EncodedPair& pair) {
    std::uint64_t position = 0;
    decode_key(pair.key, position);
    if (position >= places.total)
      throw Error(fmt::format("there is no position {} among {} items, numbered from 0", position,
                              places.total));
    key.clear();
    append_big_endian(key, position, 8);
    key.append(pair.value);
    const auto after = std::ranges::upper_bound(holders, std::pair(position, SIZE_MAX));
    shuffle.add(after[-1].second, [&](Bytes& out) { append_raw_pair(out, key.view(), ""); });
  });
  shuffle.finish();
  take_value();
}

void PlacedValues::take_value() {
  waiting_at_ = sorter_.next(waiting_) ? __builtin_bswap64(load<std::uint64_t>(waiting_.key.data()))
                                       : UINT64_MAX;
}

void PlacedValues::start_segment(std::uint32_t number) {
  if (position_ != end_ || segments_ == sizes_.size() || sizes_[segments_].first != number)
    refuse_other_items();
  position_ = starts_[segments_];
  end_ = position_ + sizes_[segments_++].second;
}

void PlacedValues::finish() const {
  if (position_ != end_ || segments_ != sizes_.size()) refuse_other_items();
}

void PlacedValues::refuse_other_items() {
  throw Error("the input gave other records when it was read again");
}

}  // namespace rankfold::detail
