#pragma once

// An operator does what one node of a plan says. Opening it runs all the stages that must come
// before its first row, such as the reading for a sort. What is left is a pipeline: one source,
// which is a scan or stored rows, and the operators that pass its batches on.

#include <deque>
#include <memory>

#include "rankfold/table/plan/plan.h"
#include "rankfold/table/scan/table_files.h"

namespace rankfold::detail {

using VisitBatch = FunctionRef<void(const Batch&)>;

class Operator : Immovable {
 public:
  using SegmentSizes = PlacedValues::SegmentSizes;

  virtual ~Operator() = default;

  // Collective at its start. Gives this rank's rows, in segments.
  virtual void run(Observer& observer, VisitBatch visit) = 0;

  virtual TableFiles* files() const { return nullptr; }      // that run() reads
  virtual Input* streamed_input() const { return nullptr; }  // if run() can read just its start
  virtual bool can_repeat() const { return false; }          // with the same segments
  virtual std::optional<SegmentSizes> segment_sizes() const { return std::nullopt; }  // if known
  // The most that it takes of the pool while it gives rows. With none, it also exchanges no data.
  virtual std::size_t memory_held() const { return 0; }
};
using OperatorPtr = std::unique_ptr<Operator>;

// What a plan's operators share.
class PlanContext : Immovable {
 public:
  explicit PlanContext(Engine& of_job) : engine(of_job) {}
  virtual ~PlanContext() = default;

  Engine& engine;
  // The types of its columns may be refined after any stage, so an operator looks them up late.
  QueryPlan plan;
  std::deque<TableFiles> tables;
  TableFiles::ScanOptions next_pass;  // how the next scan to run deals with a wrong guess
  bool formats_rows = false;          // by the result's schema, before that has been checked

  // Collective, once a pass has ended. A source that is not `files` says what it needs then.
  void conclude(TableFiles* files);
  std::function<void()> after_pass;
  // Collective work for when the query has succeeded, and no guess can start it again.
  std::vector<std::function<void()>> after_query;

  // Each operator's own time, without that of the others.
  std::map<const PlanNode*, Metrics::OperatorFigures> figures;
  double* switch_timer(double* seconds);  // returns the one that ran

  bool reads_whole_inputs = false;  // since a LIMIT was not met near an input's start

  std::map<ColumnId, std::weak_ptr<Pairs>> keys_of_joins;  // the sides that were stored first
  std::map<std::size_t, std::shared_ptr<Pairs>> shared_rows;

  // Collective, after the stage in which `files` have been read. It throws if the work must start
  // again.
  virtual void check_guesses(TableFiles* files) = 0;

  // Rejects the rows that have faults, and removes them from `rows`.
  void reject(const Batch& batch, RowFaults& faults, std::vector<std::uint32_t>& rows) const;

 private:
  double* timer_ = nullptr;
  Clock::time_point timer_started_;
};

// All ranks throw it together.
struct StartAgain {
  std::string reason;
};

// All are collective. The nodes must outlive the operators.
OperatorPtr open(PlanContext& context, const PlanNode& node);

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ScanNode& scan);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const FilterNode& filter);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ProjectNode& project);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const FormatNode& format);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const SortNode& sort);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const DistinctNode& distinct);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const SampleStep& sample);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ExceptStep& except);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const AggregateNode& aggregate);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const JoinNode& join);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const DescribeNode& describe);

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const DocumentsNode& documents);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const LinesNode& lines);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const BatchesNode& batches);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ValuesNode& values);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const LimitNode& limit);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const NumberNode& number);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const UnnestNode& unnest);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const UnionNode& all);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const WindowNode& window);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const SharedNode& shared);
OperatorPtr open_step(PlanContext& context, const PlanNode& node, const CorpusNode& corpus);
OperatorPtr open_counting(PlanContext& context, OperatorPtr input, const AggregateNode& aggregate);

// Visits these rows of the batch, if there are any.
void visit_rows(const Batch& batch, RowNumbers rows, const ColumnIds& columns, VisitBatch visit);
std::vector<ColumnPtr> columns_of(const Batch& batch, const ColumnIds& ids);

// With `is_for_join`, equal numbers get equal keys whatever their types.
ColumnPtr encode_keys(const Batch& batch, const KeyParts& key, bool is_for_join = false);

// Cuts a batch whose values are shared, as in a dictionary, so that copies of them stay small.
class BatchSplitter {
 public:
  void split(const Batch& batch, const ColumnIds& columns, VisitBatch visit);

 private:
  std::size_t most_bytes_in(const Column& column, ColumnId id);

  std::map<ColumnId, std::pair<ColumnPtr, std::size_t>> longest_in_dictionary_;
};

}  // namespace rankfold::detail
