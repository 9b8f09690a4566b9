// Materializes rows between pipelines, as a stage that checkpoints can save, and reads them back as
// batches.

#include "rankfold/table/operators/stored_rows.h"

#include "rankfold/engine/sort/sample_sort.h"

namespace rankfold::detail {
namespace {

std::vector<RowCodec::Kind> codec_kinds(const Schema& columns, const ColumnIds& ids) {
  std::vector<RowCodec::Kind> kinds;
  for (const ColumnId id : ids) {
    const ColumnSpec& spec = columns[id];
    const bool is_bare = ids.size() == 1 && spec.storage == Storage::formatted && !spec.is_nullable;
    kinds.push_back(is_bare
                        ? RowCodec::Kind::bare_bytes
                        : (spec.holds_bytes() ? RowCodec::Kind::bytes : RowCodec::Kind::number));
  }
  return kinds;
}

class StoredRowsReader final : public Operator {
 public:
  StoredRowsReader(std::shared_ptr<Pairs> pairs, RowLayout layout, std::optional<ColumnId> for_keys)
      : pairs_(std::move(pairs)), layout_(std::move(layout)), for_keys_(for_keys) {}

  void run(Observer& observer, VisitBatch visit) override {
    RowDecoder decoder(layout_, observer, visit, for_keys_);
    pairs_->own(Order::any).scan(Spool::Reader::keep, decoder, [&](const EncodedPair& pair) {
      decoder.add(pair);
    });
    decoder.flush();
  }
  bool can_repeat() const override { return true; }
  std::optional<SegmentSizes> segment_sizes() const override {
    return pairs_->own(Order::any).segment_sizes();
  }

 private:
  std::shared_ptr<Pairs> pairs_;
  RowLayout layout_;
  std::optional<ColumnId> for_keys_;
};

}  // namespace

RowLayout::RowLayout(const Schema& columns, ColumnIds ids)
    : ids_(std::move(ids)), width_(columns.size()), codec_(codec_kinds(columns, ids_)) {}

void RowLayout::decode(std::span<const std::string_view> rows, Batch& into) const {
  std::vector<ColumnPtr> columns = codec_.decode(rows);
  for (std::size_t i = 0; i < ids_.size(); ++i) into.columns[ids_[i]] = std::move(columns[i]);
}

std::span<std::string_view> HeldStrings::take() {
  bytes_.room(0);  // so that empty ones have an address
  views_.clear();
  for (std::size_t start = 0; const std::size_t end : ends_) {
    views_.emplace_back(bytes_.data() + start, end - start);
    start = end;
  }
  bytes_.clear();
  ends_.clear();
  return views_;
}

void RowDecoder::flush() {
  if (rows_.size() == 0) return;
  Batch batch = layout_.empty_batch(rows_.size());
  if (for_keys_)
    batch.columns[*for_keys_] = RowCodec({RowCodec::Kind::bare_bytes}).decode(keys_.take())[0];
  layout_.decode(rows_.take(), batch);
  visit_(batch);
}

void RowDecoder::start_segment(std::uint32_t number) {
  flush();
  next_.start_segment(number);
}

std::shared_ptr<Pairs> run_pipeline(
    PlanContext& context, OperatorPtr input, const StageKind& kind,
    FunctionRef<std::unique_ptr<LocalPairs>(StageRun&, Operator&)> make) {
  TableFiles* const files = input->files();
  if (files != nullptr) files->start_statistics();
  auto pairs = run_stage(context.engine, kind, [&](StageRun& stage) {
    const Phase phase(context.engine.report, "map");
    StageResult made{make(stage, *input)};
    input.reset();  // or a checkpoint would save what it holds
    context.conclude(files);
    return made;
  });
  input.reset();
  context.check_guesses(files);
  return pairs;
}

std::shared_ptr<Pairs> collect(PlanContext& context, OperatorPtr input,
                               const RowCollector& collector) {
  return run_pipeline(context, std::move(input), {.name = "rows", .loading = collector.loading},
                      [&](StageRun& stage, Operator& rows) {
                        auto out = std::make_unique<LocalPairs>(context.engine);
                        stage.appends_to(*out, *out, [&] { collector.flush(*out); });
                        rows.run(*out, [&](const Batch& batch) { collector.add(batch, *out); });
                        collector.flush(*out);
                        return out;
                      });
}

std::shared_ptr<Pairs> store_rows(PlanContext& context, OperatorPtr input,
                                  const RowLayout& layout) {
  const auto add = [&](const Batch& batch, LocalPairs& out) {
    const ColumnPtr rows = layout.encode(batch);
    for (const std::string_view row : rows->texts()) out.add_raw("", row);
  };
  return collect(context, std::move(input), {add});
}

OperatorPtr read_stored(std::shared_ptr<Pairs> pairs, RowLayout layout,
                        std::optional<ColumnId> for_keys) {
  return std::make_unique<StoredRowsReader>(std::move(pairs), std::move(layout), for_keys);
}

void visit_in_order(LocalPairs& records, std::uint64_t limit, Observer& observer,
                    FunctionRef<void(const EncodedPair&)> visit,
                    const std::function<void(const Sorter&)>& before) {
  Engine& engine = records.engine();
  const Phase phase(engine.report, "sort");
  const auto sorter = sample_sort(records, nothing_together);
  std::uint64_t position = engine.comm.sum_before(sorter->added());
  const auto local = engine.comm.agreement().forbid_collectives();
  observer.start_segment(static_cast<std::uint32_t>(engine.comm.rank()));
  if (before) before(*sorter);
  for (EncodedPair record; position < limit && sorter->next(record); ++position) visit(record);
}

}  // namespace rankfold::detail
