#pragma once

// What the steps that compare documents with each other share. Each makes passes over its input to
// find some positions, and changes the rows at those in a last pass. The texts never move.

#include "rankfold/dataset/public/source.h"
#include "rankfold/table/corpus/cleaning_request.h"
#include "rankfold/table/corpus/verdicts.h"
#include "rankfold/table/operators/positions.h"

namespace rankfold::detail {

struct DocumentView {
  bool is_removed;        // by an earlier step
  std::string_view text;  // empty then
  std::string_view id;
  std::uint64_t position;  // unless the rows are still in their files
};

class ComparingOperator : public Operator {
 public:
  void run(Observer& observer, VisitBatch visit) final;
  bool can_repeat() const final { return true; }
  std::optional<SegmentSizes> segment_sizes() const final {
    return node_.verdicts ? sizes_ : std::nullopt;
  }
  std::size_t memory_held() const final;

 protected:
  // Rows that come straight from files are read again. Others are stored, unless they have been.
  ComparingOperator(PlanContext& context, const PlanNode& node);

  // Collective. `stage` makes one pass over the documents, of which it gets one for each row.
  template <class RunStage>
  auto with_documents(RunStage stage) {
    TableFiles* const files = std::exchange(unchecked_files_, nullptr);
    if (files != nullptr) files->start_statistics();
    auto result = stage(Source<DocumentView>(
        context_.engine,
        [this](Observer& observer, auto visit) { read_documents(observer, visit); },
        [this, files] { context_.conclude(files); }));
    context_.check_guesses(files);
    return result;
  }

  // Collective. What `change` will be given, by position.
  template <class V>
  void set_findings(const Dataset<std::uint64_t, V>& findings) {
    set_findings(findings.pairs_);
  }
  // `found` moves to the next row with each call of its next().
  virtual void change(const Batch& batch, PlacedValues& found, VisitBatch visit);

  PlanContext& context_;
  const PlanNode& plan_node_;
  const CorpusNode& node_;
  RemovalReason reason_ = not_removed;  // for the rows with a finding, unless change() is replaced

 private:
  void read_documents(Observer& observer, Source<DocumentView>::Visit visit);
  void set_findings(std::shared_ptr<Pairs> findings);

  OperatorPtr input_;
  TableFiles* unchecked_files_ = nullptr;
  std::optional<SegmentSizes> sizes_;
  std::shared_ptr<Pairs> findings_;
};

// All are collective.
OperatorPtr open_rules(PlanContext& context, const PlanNode& node);
OperatorPtr open_document_store(PlanContext& context, const PlanNode& node);
OperatorPtr open_repeated_lines(PlanContext& context, const PlanNode& node);
OperatorPtr open_overlap(PlanContext& context, const PlanNode& node);
OperatorPtr open_dedup(PlanContext& context, const PlanNode& node);
OperatorPtr open_tally(PlanContext& context, const PlanNode& node);

}  // namespace rankfold::detail
