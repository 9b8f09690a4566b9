#pragma once

// Aggregates over frames whose edges never move back.
//
// Neighbouring frames share a pivot: each is what lies before that, added up backwards, and what
// lies after it, added up forwards. So a row costs a few additions however wide its frame, and
// nothing is subtracted. Whole blocks come from a segment tree, which is filled as it is asked.

#include <map>

#include "rankfold/columns/convert.h"
#include "rankfold/table/operators/aggregate/decimal_sum.h"
#include "rankfold/table/operators/window/sorted_rows.h"

namespace rankfold::detail {

struct Frame {
  std::uint64_t start;
  std::uint64_t end;
  bool is_empty() const { return start >= end; }
  bool operator==(const Frame&) const = default;
};

class FrameAggregator : Immovable {
 public:
  static std::unique_ptr<FrameAggregator> open(SortedRows& rows, const WindowNode::WindowCall& call,
                                               const ColumnSpec& result);
  virtual ~FrameAggregator() = default;

  virtual ColumnPtr over(std::span<const Frame> frames) = 0;
  virtual std::string encoded(Frame frame) = 0;  // for a gap on another rank
  std::size_t place_in_gaps = 0;
};

}  // namespace rankfold::detail
