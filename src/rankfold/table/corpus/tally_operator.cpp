// The last step of clean(): counts and lists what was removed, and refuses a result that is empty
// or nearly so.
//
// A dropped document counts with all its bytes under its one reason. Lines count only where their
// document is kept. So both the documents and the bytes add up to the input.

#include <fmt/format.h>

#include <numeric>

#include "rankfold/table/corpus/document_rows.h"

namespace rankfold::detail {
namespace {

class RemovalCounts {
 public:
  RemovalCounts(Engine& engine, const CorpusNode& node)
      : engine_(engine), node_(node), list_(std::make_unique<LocalPairs>(engine)) {}

  Observer& observer() { return *list_; }

  void add(const Batch& batch) {
    const VerdictColumns& verdicts = node_.verdicts.value();
    const bool is_listed = node_.request->removed.output != nullptr;
    const ColumnPtr ids = is_listed ? without_dictionary(batch.columns[node_.id.value()]) : nullptr;
    auto emit = make_emit<Removal, Nothing>(*list_, buffer_);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const auto at = [&](ColumnId id) {
        return static_cast<std::uint64_t>(integer_at(batch, id, row));
      };
      const std::size_t reason = at(verdicts.reason);
      ++documents_[reason];
      bytes_[reason] += at(verdicts.bytes_read);
      if (reason == not_removed) {
        bytes_of_lines_[0] += at(verdicts.bytes_read) - at(verdicts.bytes_after_rules);
        bytes_of_lines_[1] += at(verdicts.bytes_after_rules) - at(verdicts.bytes_kept);
      } else if (is_listed) {
        emit(std::pair(ids->texts()[row], names_of_reasons()[reason]));
      }
    }
  }

  void conclude() {  // collective
    engine_.comm.sum(documents_);
    engine_.comm.sum(bytes_);
    engine_.comm.sum(bytes_of_lines_);
    refuse_too_few();
    if (engine_.comm.is_root()) report();
    SideOutput& removed = node_.request->removed;
    if (removed.output != nullptr)
      removed.write(Dataset<Removal>(std::move(list_)), {"id", "reason"});
  }

 private:
  using Removal = std::pair<std::string, std::string>;

  static std::uint64_t sum_of(std::span<const std::uint64_t> counts) {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  }

  void refuse_too_few() const {
    constexpr std::uint64_t fewest_to_refuse = 100;
    // Those that the rules were given, and those that they kept.
    const auto judged_and_passed = [](std::span<const std::uint64_t> counts) {
      const std::uint64_t judged = sum_of(counts) - counts[removed_by_where];
      return std::pair(judged, judged - sum_of(counts.subspan(first_rule)));
    };
    const auto are_too_few = [this](std::pair<std::uint64_t, std::uint64_t> counts) {
      return static_cast<double>(counts.second) <
             node_.request->least_share_kept * static_cast<double>(counts.first);
    };
    const auto [judged, passed] = judged_and_passed(documents_);
    if ((judged >= fewest_to_refuse && are_too_few({judged, passed}) &&
         are_too_few(judged_and_passed(bytes_))) ||
        (judged > 0 && passed == 0))
      throw Error(explain_too_few_kept(passed, judged, "", documents_));
    if (documents_[not_removed] > 0) return;
    throw Error(sum_of(documents_) == 0 ? "the input has no documents"
                                        : "no document is left; " + removals());
  }

  // In the order of the steps.
  template <class Visit>
  void for_each_reason(Visit visit) const {
    const auto& names = names_of_reasons();
    const auto visit_reason = [&](std::size_t reason) {
      const std::uint64_t of_lines = reason == removed_by_repeated_lines ? bytes_of_lines_[1] : 0;
      if (documents_[reason] + of_lines > 0)
        visit(names[reason], documents_[reason], bytes_[reason] + of_lines);
    };
    visit_reason(removed_by_where);
    for (std::size_t reason = first_rule; reason < names.size(); ++reason) visit_reason(reason);
    if (bytes_of_lines_[0] > 0) visit("c4_lines", 0, bytes_of_lines_[0]);
    for (std::size_t reason = removed_by_repeated_lines; reason < first_rule; ++reason)
      visit_reason(reason);
  }

  std::string removals() const {
    std::string table = "removed:";
    for_each_reason([&](std::string_view name, std::uint64_t documents, std::uint64_t bytes) {
      table += fmt::format("\n  {:<28} {:>23} {:>10}", name,
                           documents > 0 ? show_count(documents, "document") : "lines",
                           show_size(bytes));
    });
    return table;
  }

  void report() const {
    Report& report = engine_.report;
    const KeptDocuments kept{sum_of(documents_), documents_[not_removed], sum_of(bytes_),
                             bytes_[not_removed] - sum_of(bytes_of_lines_)};
    report.note(kept.add_to(report));
    for_each_reason([&](std::string_view name, std::uint64_t documents, std::uint64_t bytes) {
      report.counter(fmt::format("documents_removed_by_{}", name)) = documents;
      report.counter(fmt::format("text_bytes_removed_by_{}", name)) = bytes;
    });
    if (kept.bytes_kept < kept.bytes || kept.documents_kept < kept.documents)
      report.set_details(removals());
  }

  Engine& engine_;
  const CorpusNode node_;
  std::vector<std::uint64_t> documents_ = std::vector<std::uint64_t>(names_of_reasons().size());
  std::vector<std::uint64_t> bytes_ = documents_;
  std::array<std::uint64_t, 2> bytes_of_lines_{};  // that C4's rules and --repeated-lines removed
  std::unique_ptr<LocalPairs> list_;
  Bytes buffer_;
};

class TallyOperator final : public Operator {
 public:
  TallyOperator(PlanContext& context, const PlanNode& node)
      : engine_(context.engine),
        node_(std::get<CorpusNode>(node.step)),
        input_(open(context, node.inputs[0])),
        counts_while_running_(engine_.journal == nullptr) {
    context.after_query.emplace_back([counts = counts_] { (*counts).value().conclude(); });
    if (counts_while_running_) return;
    // A resumed job may skip the stage in which this runs, so the counting has one of its own.
    const RowLayout layout(context.plan.columns, node_.columns_read());
    const auto verdicts = run_stage(engine_, {.name = "verdicts"}, [&](StageRun&) {
      const Phase phase(engine_.report, "map");
      auto out = std::make_unique<LocalPairs>(engine_);
      input_->run(*out, [&](const Batch& batch) {
        const ColumnPtr rows = layout.encode(batch);
        for (const std::string_view row : rows->texts()) out->add_raw("", row);
      });
      return StageResult{std::move(out)};
    });
    RemovalCounts& counts = counts_->emplace(engine_, node_);
    read_stored(verdicts, layout)->run(counts.observer(), [&](const Batch& batch) {
      counts.add(batch);
    });
  }

  void run(Observer& observer, VisitBatch visit) override {
    if (!counts_while_running_) return input_->run(observer, visit);
    RemovalCounts& counts = counts_->emplace(engine_, node_);
    ForwardingObserver forwarding(
        observer, [&](std::uint32_t segment) { counts.observer().start_segment(segment); });
    input_->run(forwarding, [&](const Batch& batch) {
      counts.add(batch);
      visit(batch);
    });
  }
  TableFiles* files() const override { return input_->files(); }
  bool can_repeat() const override { return input_->can_repeat(); }
  std::optional<SegmentSizes> segment_sizes() const override { return input_->segment_sizes(); }
  std::size_t memory_held() const override { return input_->memory_held(); }

 private:
  Engine& engine_;
  const CorpusNode& node_;
  OperatorPtr input_;
  bool counts_while_running_;
  std::shared_ptr<std::optional<RemovalCounts>> counts_ =
      std::make_shared<std::optional<RemovalCounts>>();
};

}  // namespace

OperatorPtr open_tally(PlanContext& context, const PlanNode& node) {
  return std::make_unique<TallyOperator>(context, node);
}

}  // namespace rankfold::detail
