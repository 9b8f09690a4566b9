// Passes over a step's documents, and the join of what they found with the rows, by position.

#include "rankfold/table/corpus/document_rows.h"

namespace rankfold::detail {

ComparingOperator::ComparingOperator(PlanContext& context, const PlanNode& node)
    : context_(context),
      plan_node_(node),
      node_(std::get<CorpusNode>(node.step)),
      input_(open(context, node.inputs[0])) {
  // The first pass is saved, so the others need not be.
  const bool can_be_read_again = [this] {
    const ScopedValue<Journal*> unsaved(context_.engine.journal, nullptr);
    return input_->can_repeat();
  }();
  if (!can_be_read_again) {
    const RowLayout layout(context.plan.columns, node.inputs[0].outputs);
    input_ = read_stored(store_rows(context, std::move(input_), layout), layout);
  }
  unchecked_files_ = input_->files();
  sizes_ = input_->segment_sizes();
}

void ComparingOperator::read_documents(Observer& observer, Source<DocumentView>::Visit visit) {
  const std::vector<std::uint64_t> starts =
      sizes_ ? place_segments(context_.engine.comm, *sizes_).starts : std::vector<std::uint64_t>();
  SegmentSizes counted;
  std::uint64_t position = 0;
  ForwardingObserver counter(observer, [&](std::uint32_t segment) {
    if (sizes_) position = starts.at(counted.size());
    counted.emplace_back(segment, 0);
  });
  input_->run(counter, [&](const Batch& batch) {
    const ColumnPtr texts = current_texts(batch, node_, context_.plan.columns);
    const ColumnPtr ids = node_.id && batch.columns[*node_.id]
                              ? without_dictionary(batch.columns[*node_.id])
                              : nullptr;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const bool is_removed =
          node_.verdicts && integer_at(batch, node_.verdicts->reason, row) != not_removed;
      visit({is_removed, is_removed ? "" : texts->texts()[row], ids ? ids->texts()[row] : "",
             position++});
    }
    counted.back().second += batch.rows;
  });
  // With barriers, the next pass may give the ranks other parts.
  if (!sizes_ && observer.barriers == nullptr) sizes_ = std::move(counted);
}

void ComparingOperator::set_findings(std::shared_ptr<Pairs> findings) {
  findings_ = std::move(findings);
  if (!sizes_) sizes_ = count_rows(*input_);
}

void ComparingOperator::run(Observer& observer, VisitBatch visit) {
  run_beside(*input_, sizes_.value(), *findings_, observer,
             [&](const Batch& batch, PlacedValues& found) { change(batch, found, visit); });
}

void ComparingOperator::change(const Batch& batch, PlacedValues& found, VisitBatch visit) {
  if (!node_.verdicts)
    return visit_rows(batch, rows_without_values(batch, found), plan_node_.outputs, visit);
  VerdictEditor verdicts(batch, node_);
  for (std::size_t row = 0; row < batch.rows; ++row)
    found.next([&](std::uint64_t, std::string_view) { verdicts.remove(row, reason_); });
  visit(verdicts.finish());
}

std::size_t ComparingOperator::memory_held() const {
  return input_->memory_held() + context_.engine.pool.share(shares::placed_values);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const CorpusNode& corpus) {
  constexpr std::array openers{open_rules,   open_document_store, open_repeated_lines,
                               open_overlap, open_dedup,          open_tally};
  return openers.at(static_cast<std::size_t>(corpus.kind))(context, node);
}

}  // namespace rankfold::detail
