// The operators that hold nothing back: filter, project, unnest and format.

#include "rankfold/columns/nested.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/output/row_formatter.h"
#include "rankfold/table/operators/operator.h"
#include "rankfold/table/operators/stored_rows.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

class StreamingOperator : public Operator {
 public:
  StreamingOperator(PlanContext& context, const PlanNode& node)
      : context_(context), outputs_(node.outputs), input_(open(context, node.inputs[0])) {}

  void run(Observer& observer, VisitBatch visit) final {
    input_->run(observer, [&](const Batch& batch) { add(batch, visit); });
  }
  TableFiles* files() const final { return input_->files(); }
  Input* streamed_input() const final { return input_->streamed_input(); }
  bool can_repeat() const override { return input_->can_repeat(); }
  std::size_t memory_held() const final { return input_->memory_held(); }

 protected:
  virtual void add(const Batch& batch, VisitBatch visit) = 0;

  PlanContext& context_;
  const ColumnIds& outputs_;

 private:
  OperatorPtr input_;
};

class FilterOperator final : public StreamingOperator {
 public:
  FilterOperator(PlanContext& context, const PlanNode& node, const FilterNode& filter)
      : StreamingOperator(context, node), condition_(filter.condition), counter_(filter.counter) {}

  bool can_repeat() const override { return counter_.empty() && StreamingOperator::can_repeat(); }

 private:
  void add(const Batch& batch, VisitBatch visit) override {
    RowFaults faults;
    std::vector<std::uint32_t> rows = condition_.select(batch, faults);
    if (!faults.empty()) context_.reject(batch, faults, rows);
    if (!counter_.empty() && rows.size() < batch.rows)
      context_.engine.report.job_counter(counter_) += batch.rows - rows.size();
    visit_rows(batch, rows, outputs_, visit);
  }

  Evaluator condition_;
  const std::string& counter_;
};

class ProjectOperator final : public StreamingOperator {
 public:
  ProjectOperator(PlanContext& context, const PlanNode& node, const ProjectNode& project)
      : StreamingOperator(context, node), inputs_(node.inputs[0].outputs) {
    for (const auto& [id, expr] : project.columns) columns_.emplace_back(id, expr);
  }

 private:
  void add(const Batch& batch, VisitBatch visit) override {
    Batch wider = batch;
    RowFaults faults;
    try {
      for (auto& [id, evaluator] : columns_) wider.columns[id] = evaluator.evaluate(wider, faults);
    } catch (const BatchTooLarge&) {
      wider = {};
      const std::vector<std::uint32_t> all = all_rows(batch.rows);
      add(batch.taken(std::span(all).first(batch.rows / 2), inputs_), visit);
      return add(batch.taken(std::span(all).subspan(batch.rows / 2), inputs_), visit);
    }
    if (faults.empty()) return visit(wider);
    std::vector<std::uint32_t> rows = all_rows(batch.rows);
    context_.reject(batch, faults, rows);
    visit_rows(wider, rows, outputs_, visit);
  }

  const ColumnIds& inputs_;
  std::vector<std::pair<ColumnId, Evaluator>> columns_;
};

ColumnIds columns_passed_on(const PlanNode& node) {
  ColumnIds both;
  std::ranges::set_intersection(node.outputs, node.inputs[0].outputs, std::back_inserter(both));
  return both;
}

class UnnestOperator final : public StreamingOperator {
 public:
  UnnestOperator(PlanContext& context, const PlanNode& node, const UnnestNode& unnest)
      : StreamingOperator(context, node),
        lists_(unnest.lists_and_items),
        passed_on_(columns_passed_on(node)),
        items_(lists_.size()) {}

 private:
  void add(const Batch& batch, VisitBatch visit) override {
    std::vector<ColumnPtr> lists;
    for (const auto& [list, item] : lists_)
      lists.push_back(without_dictionary(batch.columns[list]));
    std::vector<std::vector<std::string_view>> of_row(lists.size());
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      std::size_t longest = 0;
      for (std::size_t i = 0; i < lists.size(); ++i) {
        split_list(lists[i]->texts()[row], item_spec(i), of_row[i]);
        longest = std::max(longest, of_row[i].size());
      }
      for (std::vector<std::string_view>& items : of_row) items.resize(longest);
      const std::size_t most = rows_in_batch(outputs_.size());
      for (std::size_t place = 0, count = 0; place < longest; place += count) {
        count = std::min(longest - place, most - rows_.size());
        for (std::size_t i = 0; i < lists.size(); ++i)
          items_[i].insert(items_[i].end(), &of_row[i][place], of_row[i].data() + place + count);
        rows_.insert(rows_.end(), count, row);
        if (rows_.size() == most) flush(batch, lists, visit);
      }
    }
    if (!rows_.empty()) flush(batch, lists, visit);
  }

  const ColumnSpec& item_spec(std::size_t list) const {
    return context_.plan.columns[lists_[list].first].type.members[0];
  }

  void flush(const Batch& batch, std::span<const ColumnPtr> lists, VisitBatch visit) {
    Batch longer = batch.taken(std::exchange(rows_, {}), passed_on_);
    for (std::size_t i = 0; i < lists.size(); ++i)
      longer.columns[lists_[i].second] =
          decode_items(std::exchange(items_[i], {}), item_spec(i), lists[i]);
    splitter_.split(longer, outputs_, visit);
  }

  const std::vector<std::pair<ColumnId, ColumnId>>& lists_;
  ColumnIds passed_on_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::vector<std::string_view>> items_;
  BatchSplitter splitter_;
};

// Unnests the parts of a text.
class SplitOperator final : public StreamingOperator {
 public:
  SplitOperator(PlanContext& context, const PlanNode& node, const UnnestNode& unnest)
      : StreamingOperator(context, node),
        text_and_part_(unnest.lists_and_items[0]),
        mark_(*unnest.separator),
        passed_on_(columns_passed_on(node)) {}

 private:
  void add(const Batch& batch, VisitBatch visit) override {
    const ColumnPtr texts = without_dictionary(batch.columns[text_and_part_.first]);
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (texts->is_null(row)) continue;
      const std::string_view text = texts->texts()[row];
      const char* start = text.data();
      // Not for_each_byte_of(), since a visitor that may flush at each part is much slower.
      for (std::size_t at = 0; at <= text.size(); at += scan_chunk) {
        const std::string_view chunk = text.substr(at, scan_chunk);
        std::size_t found = find_bytes(chunk, {mark_, mark_, mark_, mark_}, ends_.data());
        if (chunk.size() < scan_chunk) ends_[found++] = static_cast<std::uint32_t>(chunk.size());
        std::string_view* const next = &parts_[count_];
        for (std::size_t i = 0; i < found; ++i) {
          const char* const end = chunk.data() + ends_[i];
          next[i] = {std::exchange(start, end + 1), end};
        }
        std::fill_n(&rows_[count_], found, row);
        count_ += found;
        if (count_ >= most_ / 2) flush(batch, texts, visit);
      }
    }
    flush(batch, texts, visit);
  }

  void flush(const Batch& batch, const ColumnPtr& texts, VisitBatch visit) {
    for (std::size_t first = 0, size = 0; first < count_; first += size) {
      size = std::min(count_ - first, most_);
      const auto parts = std::make_shared<Column>(Physical::bytes, size);
      std::copy_n(&parts_[first], size, parts->values<std::string_view>().begin());
      parts->borrowed_from = texts;
      Batch longer = batch.taken(std::span(rows_).subspan(first, size), passed_on_);
      longer.columns[text_and_part_.second] = parts;
      passed_on_.empty() ? visit(longer) : splitter_.split(longer, outputs_, visit);
    }
    count_ = 0;
  }

  std::pair<ColumnId, ColumnId> text_and_part_;
  char mark_;
  ColumnIds passed_on_;
  std::size_t most_ = rows_in_batch(outputs_.size());
  Positions ends_;
  std::vector<std::string_view> parts_ = std::vector<std::string_view>(most_ + scan_chunk);
  std::vector<std::uint32_t> rows_ = std::vector<std::uint32_t>(parts_.size());
  std::size_t count_ = 0;
  BatchSplitter splitter_;
};

class FormatRows final : public StreamingOperator {
 public:
  FormatRows(PlanContext& context, const PlanNode& node, const FormatNode& format)
      : StreamingOperator(context, node),
        format_(format),
        formatter_(context.plan.syntax, format.schema) {}

 private:
  void add(const Batch& batch, VisitBatch visit) override {
    Batch wider = batch;
    wider.columns[format_.line] =
        formatter_.lines_of(columns_of(batch, format_.columns), batch.rows);
    visit(wider);
  }

  const FormatNode& format_;
  RowFormatter formatter_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const FilterNode& filter) {
  return std::make_unique<FilterOperator>(context, node, filter);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ProjectNode& project) {
  return std::make_unique<ProjectOperator>(context, node, project);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const FormatNode& format) {
  return std::make_unique<FormatRows>(context, node, format);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const UnnestNode& unnest) {
  if (unnest.separator) return std::make_unique<SplitOperator>(context, node, unnest);
  return std::make_unique<UnnestOperator>(context, node, unnest);
}

}  // namespace rankfold::detail
