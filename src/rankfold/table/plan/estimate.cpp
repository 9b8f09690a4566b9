// Walks a plan from its scans upwards, and keeps a sample of each table on which to try filters.

#include "rankfold/table/plan/estimate.h"

#include <algorithm>
#include <unordered_map>

#include "rankfold/columns/sort_key.h"
#include "rankfold/expression/evaluator.h"

namespace rankfold::detail {
namespace {

constexpr double share_of_equality = 0.1;
constexpr double share_of_other_condition = 0.3;
// If no sampled row passes. A file's start says little about a column by which it is sorted.
constexpr double share_of_unseen = 0.005;

// The Duj1 estimator of Haas and Stokes. A run of equal values counts once, since a sample from the
// start of a file has whole runs.
double distinct_values_in(const ColumnPtr& sample, double rows) {
  const ColumnPtr flat = without_dictionary(sample);
  const KeyColumn column =
      flat->physical == Physical::bytes ? KeyColumn{.texts = flat} : KeyColumn{.values = flat};
  const ColumnPtr keys = sort_keys({&column, 1}, flat->size());
  std::unordered_map<std::string_view, std::size_t> counts;
  double runs = 0;
  for (std::string_view last; const std::string_view key : keys->texts()) {
    if (std::exchange(last, key) == key) continue;
    ++counts[key];
    ++runs;
  }
  const auto once = static_cast<double>(
      std::ranges::count_if(counts, [](const auto& entry) { return entry.second == 1; }));
  const double share = std::min(1.0, static_cast<double>(flat->size()) / rows);
  return runs * static_cast<double>(counts.size()) / (runs - once + once * share);
}

}  // namespace

Estimate::Estimate(Catalog& catalog, const PlanNode& node) {
  const auto& step = node.step;
  double sum = 0;
  for (const PlanNode& input : node.inputs) {
    Estimate below(catalog, input);
    sum += below.rows;
    rows_read = std::max(rows_read, below.rows_read);
    std::ranges::move(below.tables_, std::back_inserter(tables_));
  }
  rows = sum;
  if (const auto* const source = std::get_if<ScanNode>(&step)) {
    scan(catalog, *source);
  } else if (const auto* const shared = std::get_if<SharedNode>(&step)) {
    *this = Estimate(catalog, catalog.shared[shared->plan]);
    rows_read = rows;
    for (const auto& [own, of_plan] : catalog.columns_of_use(shared->use))
      project(own, catalog.column(of_plan));
  } else if (const Input* const text = input_of_text(node)) {
    rows = rows_read =
        text->facts().has_pipe ? 1e15 : static_cast<double>(text->facts().bytes) / 100;
  } else if (const auto* const batches = std::get_if<BatchesNode>(&step)) {
    rows = rows_read = static_cast<double>(batches->rows);
  } else if (const auto* const values = std::get_if<ValuesNode>(&step)) {
    rows = rows_read = static_cast<double>(values->rows);
  } else if (const auto* const projection = std::get_if<ProjectNode>(&step)) {
    for (const auto& [column, expr] : projection->columns) project(column, expr);
  } else if (const auto* const test = std::get_if<FilterNode>(&step)) {
    std::vector<Expr> conditions;
    append_conjuncts(test->condition, conditions);
    for (const Expr& condition : conditions) filter(condition);
  } else if (const auto* const groups = std::get_if<AggregateNode>(&step)) {
    aggregate(*groups);
  } else if (const auto* const limit = std::get_if<LimitNode>(&step)) {
    rows = std::min(rows, static_cast<double>(limit->count));
  } else if (const auto* const join = std::get_if<JoinNode>(&step);
             join != nullptr && join->estimates) {
    rows = join->estimates->result;
  }
  rows = std::max(rows, 1.0);
}

void Estimate::scan(Catalog& catalog, const ScanNode& scan) {
  const TableFiles::TableSample& sample = catalog.tables[scan.table].sample();
  rows = rows_read = std::max(sample.rows_of_table, 1.0);
  if (sample.rows == 0) return;
  Batch batch{sample.rows, std::vector<ColumnPtr>(catalog.next_id())};
  for (const ScanColumn& column : catalog.columns_of_scan(scan.table)) {
    if (column.kind == ScanColumn::Kind::places)
      batch.columns[column.id] = nulls(Physical::bytes, batch.rows);
    if (column.kind == ScanColumn::Kind::values && column.slots[0] < sample.columns.size())
      batch.columns[column.id] = sample.columns[column.slots[0]];
  }
  tables_.push_back({std::move(batch), rows, all_rows(sample.rows)});
}

Estimate::SampledTable* Estimate::table_with(const ColumnIds& columns) {
  const auto found = std::ranges::find_if(tables_, [&](const SampledTable& table) {
    return std::ranges::all_of(columns,
                               [&](ColumnId id) { return table.sample.columns[id] != nullptr; });
  });
  return found == tables_.end() ? nullptr : &*found;
}

void Estimate::project(ColumnId column, const Expr& expr) {
  SampledTable* const table = table_with(expr.columns());
  if (table == nullptr) return;
  RowFaults faults;
  try {
    table->sample.columns[column] = Evaluator(expr).evaluate(table->sample, faults);
  } catch (const BatchTooLarge&) {
    return;
  }
}

void Estimate::filter(const Expr& condition) {
  SampledTable* const table = table_with(condition.columns());
  if (table == nullptr)
    return void(rows *= condition.function == "=" ? share_of_equality : share_of_other_condition);
  if (table->kept.empty()) return;
  RowFaults faults;
  std::vector<std::uint32_t> kept;
  std::ranges::set_intersection(table->kept, Evaluator(condition).select(table->sample, faults),
                                std::back_inserter(kept));
  const auto before = static_cast<double>(table->kept.size());
  const double unseen = share_of_unseen * static_cast<double>(table->sample.rows);
  rows *= (kept.empty() ? std::min(unseen, before / 2) : static_cast<double>(kept.size())) / before;
  table->kept = std::move(kept);
}

void Estimate::aggregate(const AggregateNode& groups) {
  double count = 1;
  for (const auto& key : groups.keys) {
    count = std::min(rows, count * distinct_values(key.input));
    project(key.output, column_expr(key.input, {}));
  }
  rows = count;
}

double Estimate::distinct_values(ColumnId column) const {
  for (const SampledTable& table : tables_) {
    if (column < table.sample.columns.size() && table.sample.columns[column])
      return distinct_values_in(table.sample.columns[column], table.rows);
  }
  return rows_read;
}

}  // namespace rankfold::detail
