// The scan operator. It reads the filter's columns first, and the others only for batches that have
// rows left.

#include <fmt/format.h>

#include <algorithm>

#include "rankfold/expression/evaluator.h"
#include "rankfold/table/operators/operator.h"
#include "rankfold/table/scan/pruning.h"
#include "rankfold/table/scan/shard_columns.h"

namespace rankfold::detail {
namespace {

class ScanOperator final : public Operator {
 public:
  ScanOperator(PlanContext& context, const PlanNode& node, const ScanNode& scan)
      : context_(context), outputs_(node.outputs), scan_(scan), files_(context.tables[scan.table]) {
    if (scan.filter) filter_.emplace(*scan.filter);
    if (scan.filter) of_filter_ = scan.filter->columns();
    std::set<std::size_t> slots;
    for (const ScanColumn& column : scan.columns)
      slots.insert(column.slots.begin(), column.slots.end());
    slots_.assign(slots.begin(), slots.end());
    std::ranges::copy_if(slots_, std::back_inserter(declared_), [this](std::size_t slot) {
      return files_.slots[slot].declared && files_.slots[slot].declared->id != TypeId::text;
    });
  }

  void run(Observer& observer, VisitBatch visit) override {
    TableFiles::ScanOptions pass = std::exchange(context_.next_pass, {});
    pass.slots = slots_;
    pass.has_whole_rows =
        (!slots_.empty() && slots_.back() >= files_.first_own_slot()) || files_.counts_whole_rows();
    // A type must not depend on which rows are wanted.
    std::optional<ScanPruner> pruner;
    if (scan_.filter && !files_.has_guesses())
      pass.wants_range = pruner.emplace(scan_, files_).ranges();
    std::optional<ShardColumns> columns;
    pass.wants_shard = [&](SourceBatch& batch) {
      columns.emplace(files_, batch, scan_, context_.plan.syntax);
      return !pruner || pruner->wants_folders_of(batch);
    };
    files_.read(pass, observer, [&](SourceBatch& source) { add(source, *columns, visit); });
  }

  TableFiles* files() const override { return &files_; }
  Input* streamed_input() const override { return &files_.input(); }
  bool can_repeat() const override {
    return !files_.input().facts().has_pipe && context_.engine.journal == nullptr;
  }

 private:
  void add(SourceBatch& source, ShardColumns& columns, VisitBatch visit) {
    Batch batch{source.rows(), std::vector<ColumnPtr>(context_.plan.columns.size()), &source};
    RowFaults faults;
    for (const std::size_t slot : declared_) columns.check_declared_type(slot, faults);
    for (const ScanColumn& column : scan_.columns) {
      if (std::ranges::binary_search(of_filter_, column.id))
        batch.columns[column.id] = columns.make(column, faults);
    }
    std::vector<std::uint32_t> rows =
        filter_ ? filter_->select(batch, faults) : all_rows(batch.rows);
    for (const ScanColumn& column : scan_.columns) {
      if (!rows.empty() && !batch.columns[column.id])
        batch.columns[column.id] = columns.make(column, faults);
    }
    columns.check_widths(rows, faults);
    if (!faults.empty()) context_.reject(batch, faults, rows);
    if (source.kind != TableKind::parquet) return visit_rows(batch, rows, outputs_, visit);
    visit_rows(batch, rows, outputs_,
               [&](const Batch& kept) { splitter_.split(kept, outputs_, visit); });
  }

  PlanContext& context_;
  const ColumnIds& outputs_;
  const ScanNode& scan_;
  TableFiles& files_;
  std::optional<Evaluator> filter_;
  ColumnIds of_filter_;
  std::vector<std::size_t> slots_;
  std::vector<std::size_t> declared_;
  BatchSplitter splitter_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ScanNode& scan) {
  return std::make_unique<ScanOperator>(context, node, scan);
}

}  // namespace rankfold::detail
