// The operators that hold nothing back: filter, project and format.

#include "rankfold/expression/evaluator.h"
#include "rankfold/output/row_formatter.h"
#include "rankfold/table/operators/operator.h"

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
      : StreamingOperator(context, node) {
    for (const auto& [id, expr] : project.columns) columns_.emplace_back(id, expr);
  }

 private:
  void add(const Batch& batch, VisitBatch visit) override {
    Batch wider = batch;
    RowFaults faults;
    for (auto& [id, evaluator] : columns_) wider.columns[id] = evaluator.evaluate(batch, faults);
    if (faults.empty()) return visit(wider);
    std::vector<std::uint32_t> rows = all_rows(batch.rows);
    context_.reject(batch, faults, rows);
    visit_rows(wider, rows, outputs_, visit);
  }

  std::vector<std::pair<ColumnId, Evaluator>> columns_;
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

}  // namespace rankfold::detail
