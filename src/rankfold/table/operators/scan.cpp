// The scan operator. It reads the columns of its filter first, then those of the joins' key
// filters, and the others only for batches that have rows left.

#include <fmt/format.h>

#include <algorithm>

#include "rankfold/expression/evaluator.h"
#include "rankfold/table/operators/join/key_filter.h"
#include "rankfold/table/operators/operator.h"
#include "rankfold/table/scan/pruning.h"
#include "rankfold/table/scan/shard_columns.h"

namespace rankfold::detail {
namespace {

class ScanOperator final : public Operator {
 public:
  ScanOperator(PlanContext& context, const PlanNode& node, const ScanNode& scan)
      : context_(context), outputs_(node.outputs), scan_(scan), files_(context.tables[scan.table]) {
    for (const KeyFilterUse& use : scan.key_filters)
      keys_of_joins_.emplace_back(context.keys_of_joins.at(use.join));
    for (const ScanColumn& column : scan.columns) {
      if (!std::ranges::binary_search(outputs_, column.id)) continue;
      column.kind == ScanColumn::Kind::places ? places_.push_back(&column)
                                              : others_.push_back(column.id);
    }
    std::ranges::sort(others_);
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
    make_key_filters();
    files_.read(pass, observer, [&](SourceBatch& source) { add(source, *columns, visit); });
    key_filters_.clear();
  }

  TableFiles* files() const override { return &files_; }
  Input* streamed_input() const override { return &files_.input(); }
  bool can_repeat() const override {
    return !files_.input().facts().has_pipe && context_.engine.journal == nullptr &&
           scan_.key_filters.empty();
  }

 private:
  // Every rank gets each filter, which must not cost more than its share of the scan.
  void make_key_filters() {
    Engine& engine = context_.engine;
    const std::size_t worthwhile = std::max(mib, files_.bytes() / engine.comm.ranks() / 8);
    for (std::size_t i = 0; i < keys_of_joins_.size(); ++i)
      key_filters_.emplace_back(
          scan_.key_filters[i], keys_of_joins_[i]->own(Order::any),
          std::min(worthwhile, engine.pool.share(shares::key_filters) / keys_of_joins_.size()));
  }

  void add(SourceBatch& source, ShardColumns& columns, VisitBatch visit) {
    Batch batch{source.rows(), std::vector<ColumnPtr>(context_.plan.columns.size()), &source};
    RowFaults faults;
    const auto make = [&](const ColumnIds& ids) {
      for (const ScanColumn& column : scan_.columns) {
        if (!batch.columns[column.id] && std::ranges::binary_search(ids, column.id))
          batch.columns[column.id] = columns.make(column, faults);
      }
    };
    for (const std::size_t slot : declared_) columns.check_declared_type(slot, faults);
    make(of_filter_);
    std::vector<std::uint32_t> rows =
        filter_ ? filter_->select(batch, faults) : all_rows(batch.rows);
    columns.check_widths(rows, faults);
    for (auto filter = key_filters_.begin(); filter != key_filters_.end() && !rows.empty();
         ++filter) {
      if (!filter->takes_next_batch()) continue;
      make(filter->columns());
      filter->narrow(batch, rows);
      // The one that drops most moves to the front.
      if (filter != key_filters_.begin() && filter->share_kept() < filter[-1].share_kept())
        std::swap(*filter, filter[-1]);
    }
    if (!rows.empty()) make(others_);
    if (!faults.empty()) context_.reject(batch, faults, rows);
    if (rows.empty()) return;
    if (rows.size() < batch.rows) batch = batch.taken(rows, others_);
    for (const ScanColumn* const column : places_)
      batch.columns[column->id] = columns.places(*column, rows);
    source.kind == TableKind::parquet ? splitter_.split(batch, outputs_, visit) : visit(batch);
  }

  PlanContext& context_;
  const ColumnIds& outputs_;
  const ScanNode& scan_;
  TableFiles& files_;
  std::optional<Evaluator> filter_;
  ColumnIds of_filter_;
  std::vector<std::shared_ptr<Pairs>> keys_of_joins_;
  std::vector<KeyFilter> key_filters_;
  // The outputs. Places cost a parse, so they are made only for the rows that are left.
  std::vector<const ScanColumn*> places_;
  ColumnIds others_;
  std::vector<std::size_t> slots_;
  std::vector<std::size_t> declared_;
  BatchSplitter splitter_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ScanNode& scan) {
  return std::make_unique<ScanOperator>(context, node, scan);
}

}  // namespace rankfold::detail
