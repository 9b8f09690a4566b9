#pragma once

#include "rankfold/expression/functions/functions.h"

namespace rankfold::detail {

// Works an expression out for one batch after another. A row that has a fault gets null.
//
// `and`, `or`, `case` and `coalesce` look at a row only while it is undecided, so an earlier part
// can guard a later one.
class Evaluator {
 public:
  explicit Evaluator(const Expr& expr);  // which must outlive it

  // It throws a BatchTooLarge if the batch must be halved first.
  ColumnPtr evaluate(const Batch& batch, RowFaults& faults);
  // The rows for which a condition is true, in order.
  std::vector<std::uint32_t> select(const Batch& batch, RowFaults& faults);

 private:
  using Rows = std::vector<std::uint32_t>;

  ColumnPtr compute(const Batch& batch, RowFaults& faults);  // one row for a constant
  ColumnPtr compute_among(const Batch& batch, RowNumbers rows, RowFaults& faults);
  ColumnPtr compute_connective(const Batch& batch, RowFaults& faults);
  ColumnPtr compute_choice(const Batch& batch, RowFaults& faults);
  Rows select(const Batch& batch, bool wanted, RowFaults& faults);
  Rows select_among(const Batch& batch, RowNumbers rows, bool wanted, RowFaults& faults);
  ColumnPtr apply_to_dictionary(std::vector<ColumnPtr> arguments);

  const Expr* expr_;
  ColumnIds columns_;
  std::vector<Evaluator> arguments_;
  Kernel kernel_;
  std::optional<std::size_t> only_variable_;  // among the arguments, if nulls there give null
  ColumnPtr dictionary_;
  ColumnPtr results_for_dictionary_;  // null if they cannot stand for the rows'
};

// A call of constants becomes its value, unless it has a fault, which only a row can meet. It
// throws a UsageError for a constant that the function cannot take, such as a bad pattern.
Expr folded(Expr call);

}  // namespace rankfold::detail
