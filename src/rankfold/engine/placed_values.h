#pragma once

#include "rankfold/engine/pairs.h"
#include "rankfold/engine/sort/sorter.h"

namespace rankfold::detail {

// A join on row position. Each value is sent to the rank that holds its position in a sequence, and
// is met there during a pass. The sequence itself does not move.
class PlacedValues : Immovable {
 public:
  using SegmentSizes = std::vector<std::pair<std::uint32_t, std::uint64_t>>;

  // Collective. `sizes` are those of this rank's segments of the sequence.
  PlacedValues(SegmentSizes sizes, Pairs& by_position);

  // These follow the pass, which throws if it has other segments than those.
  void start_segment(std::uint32_t number);
  // Moves to the next item, and gives the encoded values for it, in the order of their bytes.
  template <class Visit>
  void next(Visit visit) {
    if (position_ == end_) refuse_other_items();
    for (; waiting_at_ == position_; take_value()) visit(position_, waiting_.key.substr(8));
    ++position_;
  }
  void finish() const;

 private:
  [[noreturn]] static void refuse_other_items();
  void take_value();

  SegmentSizes sizes_;
  std::vector<std::uint64_t> starts_;
  Sorter sorter_;
  EncodedPair waiting_;
  std::uint64_t waiting_at_ = UINT64_MAX;
  std::size_t segments_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace rankfold::detail
