// The first steps of clean(): the condition and the quality rules, which look at one document at a
// time, and the store from which the later steps read.

#include "rankfold/expression/evaluator.h"
#include "rankfold/table/corpus/document_rows.h"

namespace rankfold::detail {
namespace {

class RulesOperator final : public Operator {
 public:
  RulesOperator(PlanContext& context, const PlanNode& node)
      : context_(context),
        node_(std::get<CorpusNode>(node.step)),
        inputs_(node.inputs[0].outputs),
        input_(open(context, node.inputs[0])),
        rules_(node_.request->rules()) {
    if (node_.condition) condition_.emplace(*node_.condition);
    const Input* const source = input_->streamed_input();
    if (source != nullptr && !source->facts().has_pipe && node_.request->least_share_kept > 0)
      try_on_sample();
  }

  void run(Observer& observer, VisitBatch visit) override {
    input_->run(observer, [&](const Batch& batch) { add(batch, visit); });
  }
  TableFiles* files() const override { return input_->files(); }
  std::size_t memory_held() const override { return input_->memory_held(); }

 private:
  void add(const Batch& batch, VisitBatch visit) {
    RowFaults faults;
    const std::vector<std::uint32_t> wanted =
        condition_ ? condition_->select(batch, faults) : all_rows(batch.rows);
    if (!faults.empty()) {
      std::vector<std::uint32_t> rows = all_rows(batch.rows);
      context_.reject(batch, faults, rows);
      return visit_rows(batch, rows, inputs_, [&](const Batch& good) { add(good, visit); });
    }
    const ColumnPtr texts = current_texts(batch, node_, context_.plan.columns);
    VerdictEditor verdicts(batch, node_, *texts);
    for (std::size_t row = 0; row < batch.rows; ++row) verdicts.remove(row, removed_by_where);
    const auto& names = names_of_reasons();
    for (const std::uint32_t row : wanted) {
      const std::string_view text = texts->texts()[row];
      const auto [broken_rule, kept] = rules_.judge(text);
      verdicts.remove(
          row, static_cast<std::size_t>(std::ranges::find(names, broken_rule) - names.begin()));
      if (broken_rule.empty() && kept.data() != text.data()) verdicts.rewrite(row, kept);
    }
    visit(verdicts.finish());
  }

  // So that a run of hours does not end in nearly nothing. It asks for half of what the whole input
  // must show at the end, and so refuses little that would have passed there.
  void try_on_sample() {
    constexpr std::uint64_t sample_size = 20'000;
    constexpr std::uint64_t fewest_to_refuse = 2'000;
    constexpr std::uint64_t enough_kept = 20;
    const VerdictColumns& verdicts = node_.verdicts.value();
    std::vector<std::uint64_t> by_reason(names_of_reasons().size());
    const std::uint64_t& kept = by_reason[not_removed];
    std::uint64_t judged = 0;
    std::array<std::uint64_t, 2> bytes{};  // judged and kept
    const auto keeps_enough = [&] {
      const double share = node_.request->least_share_kept / 2;
      return static_cast<double>(kept) >= share * static_cast<double>(judged) ||
             static_cast<double>(bytes[1]) > share * static_cast<double>(bytes[0]);
    };
    PrefixPass sample{.most_rows = sample_size, .is_spread = true};
    context_.next_pass.prefix = &sample;
    Observer no_observer;
    const Phase phase(context_.engine.report, "survey");
    run(no_observer, [&](const Batch& batch) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        const auto reason = static_cast<std::size_t>(integer_at(batch, verdicts.reason, row));
        if (reason == removed_by_where) continue;
        const auto size = static_cast<std::uint64_t>(integer_at(batch, verdicts.bytes_read, row));
        ++by_reason[reason];
        ++judged;
        bytes = {bytes[0] + size, bytes[1] + (reason == not_removed ? size : 0)};
      }
      sample.has_enough = kept >= enough_kept && keeps_enough();
    });
    if (judged >= fewest_to_refuse && !keeps_enough())
      throw Error(explain_too_few_kept(kept, judged, " in a sample of the input", by_reason));
    context_.engine.comm.barrier();
  }

  PlanContext& context_;
  const CorpusNode& node_;
  const ColumnIds& inputs_;
  OperatorPtr input_;
  std::optional<Evaluator> condition_;
  QualityRules rules_;
};

}  // namespace

OperatorPtr open_rules(PlanContext& context, const PlanNode& node) {
  return std::make_unique<RulesOperator>(context, node);
}

// Of a dropped document, it keeps only what is counted or listed.
OperatorPtr open_document_store(PlanContext& context, const PlanNode& node) {
  const auto& corpus = std::get<CorpusNode>(node.step);
  const VerdictColumns& verdicts = corpus.verdicts.value();
  const RowLayout layout(context.plan.columns, node.inputs[0].outputs);
  const auto add = [&](const Batch& batch, LocalPairs& out) {
    std::vector<std::uint32_t> kept = all_rows(batch.rows);
    for (std::uint32_t& row : kept)
      row = integer_at(batch, verdicts.reason, row) == not_removed ? row : no_row;
    Batch lighter = batch;
    for (const ColumnId id : layout.ids()) {
      if (id != corpus.id && context.plan.columns[id].holds_bytes())
        lighter.columns[id] = take_or_null(batch.columns[id], kept);
    }
    const ColumnPtr rows = layout.encode(lighter);
    for (const std::string_view row : rows->texts()) out.add_raw("", row);
  };
  return read_stored(collect(context, open(context, node.inputs[0]), {add}), layout);
}

}  // namespace rankfold::detail
