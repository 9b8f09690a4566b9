#pragma once

// What operators pass each other: some rows, as a column for each of a plan's columns.

#include <string>

#include "rankfold/columns/column.h"

namespace rankfold::detail {

using ColumnId = std::uint32_t;  // a column's place in its plan, and in the plan's batches
using ColumnIds = std::vector<ColumnId>;

// A row that cannot be used.
struct RowFault {
  std::uint32_t row;
  std::string reason;
  bool can_be_skipped = true;  // an ambiguity cannot: that would drop good data
  std::string place = {};      // if it is not that of the row
};
using RowFaults = std::vector<RowFault>;

// Whoever read a batch's rows, and knows their places in the input.
class RowOrigin {
 public:
  virtual ~RowOrigin() = default;
  // Once the batch has been used, the job stops at the first such row, or counts them as skipped.
  virtual void reject(RowFault fault) = 0;
  // No later row is wanted, and their faults do not count.
  virtual void stop_after(std::uint32_t row) = 0;
  virtual std::string place_of(std::size_t row) = 0;  // for messages
};

// Its views last only for the call that it is passed to.
struct Batch {
  std::size_t rows = 0;
  std::vector<ColumnPtr> columns = {};  // by ColumnId; null for one that nothing needs here
  RowOrigin* origin = nullptr;          // none once the rows have been stored
  std::vector<std::uint32_t> rows_in_origin = {};  // empty if they are the same

  std::uint32_t row_in_origin(std::size_t row) const {
    return rows_in_origin.empty() ? static_cast<std::uint32_t>(row) : rows_in_origin[row];
  }

  // These rows, with these columns alone.
  Batch taken(RowNumbers chosen, const ColumnIds& kept) const {
    Batch some{chosen.size(), std::vector<ColumnPtr>(columns.size()), origin};
    for (const ColumnId id : kept) some.columns[id] = take(columns[id], chosen);
    if (origin == nullptr) return some;
    some.rows_in_origin.assign(chosen.begin(), chosen.end());
    if (rows_in_origin.empty()) return some;
    for (std::uint32_t& row : some.rows_in_origin) row = rows_in_origin[row];
    return some;
  }
};

}  // namespace rankfold::detail
