// What operators share: opening and timing them, rejecting rows, and encoding keys.

#include "rankfold/table/operators/operator.h"

#include <algorithm>

#include "rankfold/columns/sort_key.h"

namespace rankfold::detail {

namespace {

class TimerScope : Immovable {
 public:
  TimerScope(PlanContext& context, double* seconds)
      : context_(context), outer(context.switch_timer(seconds)) {}
  ~TimerScope() { context_.switch_timer(outer); }

 private:
  PlanContext& context_;

 public:
  double* const outer;
};

class MeasuredOperator final : public Operator {
 public:
  MeasuredOperator(PlanContext& context, const PlanNode& node)
      : context_(context), figures_(context.figures[&node]) {
    const TimerScope own(context, &figures_.seconds);
    inner_ =
        std::visit([&](const auto& step) { return open_step(context, node, step); }, node.step);
  }

  void run(Observer& observer, VisitBatch visit) override {
    const TimerScope own(context_, &figures_.seconds);
    figures_.rows = 0;
    inner_->run(observer, [&](const Batch& batch) {
      const TimerScope of_caller(context_, own.outer);
      figures_.rows += batch.rows;
      visit(batch);
    });
  }
  TableFiles* files() const override { return inner_->files(); }
  Input* streamed_input() const override { return inner_->streamed_input(); }
  bool can_repeat() const override { return inner_->can_repeat(); }
  std::optional<SegmentSizes> segment_sizes() const override { return inner_->segment_sizes(); }
  std::size_t memory_held() const override { return inner_->memory_held(); }

 private:
  PlanContext& context_;
  Metrics::OperatorFigures& figures_;
  OperatorPtr inner_;
};

}  // namespace

OperatorPtr open(PlanContext& context, const PlanNode& node) {
  return std::make_unique<MeasuredOperator>(context, node);
}

double* PlanContext::switch_timer(double* seconds) {
  const Clock::time_point now = Clock::now();
  if (timer_ != nullptr) *timer_ += std::chrono::duration<double>(now - timer_started_).count();
  timer_started_ = now;
  return std::exchange(timer_, seconds);
}

void PlanContext::conclude(TableFiles* files) {
  if (files != nullptr) files->conclude();
  if (after_pass) std::exchange(after_pass, nullptr)();
}

void PlanContext::reject(const Batch& batch, RowFaults& faults,
                         std::vector<std::uint32_t>& rows) const {
  std::ranges::stable_sort(faults, {}, &RowFault::row);
  const auto share_row = [](const RowFault& a, const RowFault& b) { return a.row == b.row; };
  faults.erase(std::unique(faults.begin(), faults.end(), share_row), faults.end());
  std::erase_if(rows, [&](std::uint32_t row) {
    return std::ranges::binary_search(faults, row, {}, &RowFault::row);
  });
  for (RowFault& fault : std::exchange(faults, {})) {
    if (batch.origin != nullptr) {
      fault.row = batch.row_in_origin(fault.row);
      batch.origin->reject(std::move(fault));
      continue;
    }
    std::string message = (fault.place.empty() ? "" : fault.place + ": ") + fault.reason;
    if (!fault.can_be_skipped) throw Error(message);
    if (!plan.skips_bad) throw Error(message + " (--skip-bad skips such records)");
    engine.report.skipped(UINT32_MAX, [&] { return message; });
  }
}

void visit_rows(const Batch& batch, RowNumbers rows, const ColumnIds& columns, VisitBatch visit) {
  if (!rows.empty()) rows.size() == batch.rows ? visit(batch) : visit(batch.taken(rows, columns));
}

std::vector<ColumnPtr> columns_of(const Batch& batch, const ColumnIds& ids) {
  std::vector<ColumnPtr> columns;
  columns.reserve(ids.size());
  for (const ColumnId id : ids) columns.push_back(batch.columns[id]);
  return columns;
}

ColumnPtr encode_keys(const Batch& batch, const KeyParts& key, bool is_for_join) {
  std::vector<KeyColumn> columns;
  const auto column = [&](std::optional<ColumnId> id) {
    return id ? without_dictionary(batch.columns[*id]) : nullptr;
  };
  for (const KeyPart& part : key)
    columns.push_back({column(part.values), column(part.texts), part.descends, is_for_join,
                       part.keeps_texts, part.keeps_texts, part.nulls_first});
  return sort_keys(columns, batch.rows);
}

std::size_t BatchSplitter::most_bytes_in(const Column& column, ColumnId id) {
  if (column.physical != Physical::bytes) return 0;
  std::size_t bytes = 0;
  if (!column.dictionary) {
    for (const std::string_view text : column.texts()) bytes += text.size();
    return bytes;
  }
  auto& [dictionary, longest] = longest_in_dictionary_[id];
  if (dictionary != column.dictionary) {
    dictionary = column.dictionary;
    for (const std::string_view text : dictionary->texts()) bytes = std::max(bytes, text.size());
    longest = bytes;
  }
  return longest * column.size();
}

void BatchSplitter::split(const Batch& batch, const ColumnIds& columns, VisitBatch visit) {
  constexpr std::size_t enough = 2 * mib;
  std::size_t bytes = 0;
  for (const ColumnId id : columns) bytes += most_bytes_in(*batch.columns[id], id);
  if (bytes <= enough || batch.rows == 1) return visit(batch);
  const std::vector<std::uint32_t> rows = all_rows(batch.rows);
  const std::size_t half = batch.rows / 2;
  split(batch.taken(std::span(rows).first(half), columns), columns, visit);
  split(batch.taken(std::span(rows).subspan(half), columns), columns, visit);
}

}  // namespace rankfold::detail
