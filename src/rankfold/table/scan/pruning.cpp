#include "rankfold/table/scan/pruning.h"

#include <algorithm>

namespace rankfold::detail {
namespace {

// Whether a value from the first of `bounds` to the second may meet the condition.
bool may_hold_within(const Expr& condition, const Column& bounds) {
  const std::string& sign = condition.function;
  const auto may_hold = [&](const Expr& part) { return may_hold_within(part, bounds); };
  if (sign == "and") return std::ranges::all_of(condition.arguments, may_hold);
  if (sign == "or") return std::ranges::any_of(condition.arguments, may_hold);
  const bool is_comparison =
      sign == "in" || sign == "=" || sign.starts_with('<') || sign.starts_with('>');
  if (!is_comparison || !condition.arguments[0].is_column()) return true;
  return std::ranges::any_of(std::span(condition.arguments).subspan(1), [&](const Expr& value) {
    if (!value.is_constant()) return true;
    const int least = compare(bounds, 0, *value.value, 0);
    const int greatest = compare(bounds, 1, *value.value, 0);
    if (sign.starts_with('<')) return sign == "<" ? least < 0 : least <= 0;
    if (sign.starts_with('>')) return sign == ">" ? greatest > 0 : greatest >= 0;
    return least <= 0 && greatest >= 0;
  });
}

}  // namespace

ScanPruner::ScanPruner(const ScanNode& scan, const TableFiles& files) : files_(files) {
  for (const ScanColumn& column : scan.columns) {
    if (column.kind == ScanColumn::Kind::values) slots_[column.id] = column.slots[0];
  }
  if (scan.filter) add_condition(*scan.filter);
}

void ScanPruner::add_condition(const Expr& condition) {
  if (condition.function == "and") {
    for (const Expr& part : condition.arguments) add_condition(part);
    return;
  }
  const ColumnIds columns = condition.columns();
  if (columns.empty() ||
      !std::ranges::all_of(columns, [this](ColumnId id) { return slots_.contains(id); }))
    return;
  if (std::ranges::all_of(columns,
                          [this](ColumnId id) { return files_.slots[slots_.at(id)].is_folder; })) {
    of_folders_.push_back(&condition);
  } else if (columns.size() == 1) {
    of_one_column_.push_back(&condition);
  }
}

bool ScanPruner::wants_folders_of(const SourceBatch& batch) {
  for (const Expr* const condition : of_folders_) {
    Batch one_row{1, std::vector<ColumnPtr>(slots_.rbegin()->first + 1)};
    for (const ColumnId id : condition->columns()) {
      const SourceBatch::SlotSource& source = batch.source(slots_.at(id));
      if (source.column != SourceBatch::no_column)
        return true;  // this file has such a column itself
      one_row.columns[id] =
          source.constant ? column_of(*source.constant) : nulls(Physical::bytes, 1);
    }
    RowFaults faults;
    if (Evaluator(*condition).select(one_row, faults).empty()) return !faults.empty();
  }
  return true;
}

decltype(TableRequest::wants_range) ScanPruner::ranges() const {
  decltype(TableRequest::wants_range) ranges;
  for (const Expr* const condition : of_one_column_) {
    const std::size_t slot = slots_.at(condition->columns()[0]);
    const ColumnSpec& of_table = files_.slots[slot].spec;
    if (of_table.storage != Storage::native) continue;
    ranges.emplace_back(
        slot, [condition, &of_table](const Column& bounds, const ColumnSpec& of_file) {
          return of_file.type != of_table.type || of_file.storage != Storage::native ||
                 may_hold_within(*condition, bounds);
        });
  }
  return ranges;
}

}  // namespace rankfold::detail
