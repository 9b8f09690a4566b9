#pragma once

// Rows are numbered from 0 in their order, across all ranks. So a step can decide about a row
// elsewhere, and leave the row itself where it is.

#include "rankfold/engine/placed_values.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {

// Collective. A pass of their own.
PlacedValues::SegmentSizes count_rows(Operator& rows);
// Collective. A pass, in which `visit` takes the values for each row's position.
void run_beside(Operator& rows, const PlacedValues::SegmentSizes& sizes, Pairs& by_position,
                Observer& observer, FunctionRef<void(const Batch&, PlacedValues&)> visit);
std::vector<std::uint32_t> rows_without_values(const Batch& batch, PlacedValues& placed);

// Rows whose segments' sizes are known before they are visited. Everything is collective.
class CountedRows {
 public:
  using SegmentSizes = PlacedValues::SegmentSizes;

  // Unless the sizes are given, counting takes a pass of its own. What cannot be read twice is
  // stored.
  CountedRows(PlanContext& context, OperatorPtr input, RowLayout layout,
              std::optional<SegmentSizes> sizes = std::nullopt);
  CountedRows(std::shared_ptr<Pairs> stored, RowLayout layout,
              std::optional<ColumnId> for_keys = std::nullopt);

  const SegmentSizes& sizes();
  TableFiles* files() const { return is_first_pass_ ? rows_->files() : nullptr; }

  // With the position of each batch's first row.
  void run(Observer& observer, FunctionRef<void(const Batch&, std::uint64_t position)> visit);
  // Without the rows whose positions are keys of `left_out`.
  void run_except(Pairs& left_out, Observer& observer, VisitBatch visit);

 private:
  Engine& engine_;
  ColumnIds columns_;
  std::shared_ptr<Pairs> stored_;
  OperatorPtr rows_;
  std::optional<SegmentSizes> sizes_;
  bool is_first_pass_ = false;
};

}  // namespace rankfold::detail
