// Groups that are only counted need no totals, so the engine's MapReduce does them, as it does
// words.

#include "rankfold/engine/map_reduce.h"
#include "rankfold/table/operators/aggregate/group_keys.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {
namespace {

class CountOperator final : public Operator {
 public:
  CountOperator(PlanContext& context, OperatorPtr input, const AggregateNode& aggregate)
      : context_(context),
        engine_(context.engine),
        node_(aggregate),
        keys_(aggregate, context.plan.columns) {
    counts_ = run_pipeline(
        context, std::move(input), {.name = "counts"}, [this](StageRun& stage, Operator& rows) {
          Work work(engine_, {}, true);
          stage.folds(
              work.observer(), [&] { return work.pause(); },
              [&](LocalPairs& so_far, std::uint64_t salt) { work.go_on_from(so_far, salt); });
          rows.run(work.observer(), [&](const Batch& batch) { add(batch, work.table()); });
          const Phase phase(engine_.report, "reduce");
          work.finish_sending();
          return work.finish();
        });
  }

  void run(Observer& observer, VisitBatch visit) override {
    const std::shared_ptr<Pairs> counts = std::move(counts_);
    const auto visit_counts = [&](const std::vector<ColumnPtr>& keys) {
      const auto numbers = std::make_shared<Column>(Physical::int64, held_counts_.size());
      std::ranges::copy(held_counts_, numbers->values<std::int64_t>().begin());
      Batch batch{numbers->size(), std::vector<ColumnPtr>(context_.plan.columns.size())};
      for (std::size_t i = 0; i < keys.size(); ++i) batch.columns[node_.keys[i].output] = keys[i];
      for (const auto& call : node_.calls) batch.columns[call.output] = numbers;
      visit(batch);
    };
    if (!node_.is_ordered) return in_batches(counts->own(Order::any), observer, visit_counts);

    LocalPairs records(engine_);
    in_batches(counts->own(Order::any), records, [&](const std::vector<ColumnPtr>& keys) {
      const ColumnPtr encoded = keys_.for_records(keys, held_counts_.size());
      for (std::size_t row = 0; row < encoded->size(); ++row)
        records.add<std::uint64_t>(encoded->texts()[row], held_counts_[row]);
    });
    const auto flush = [&] {
      if (!held_counts_.empty()) visit_counts(keys_.decode(held_keys_.take(), 0));
      held_counts_.clear();
    };
    visit_in_order(records, UINT64_MAX, observer, [&](const EncodedPair& record) {
      if (hold(record)) flush();
    });
    flush();
  }

  std::size_t memory_held() const override {
    return node_.is_ordered ? engine_.pool.share(shares::sorter) : 0;
  }

 private:
  using Work = MapReduce<std::uint64_t, std::plus<>>;

  [[gnu::flatten]] void add_keys(std::span<const ColumnPtr> columns, std::size_t rows,
                                 Work::Table& table, auto count_of) {
    const ColumnPtr keys = keys_.is_one_text() ? without_dictionary(columns[0])
                                               : GroupKeyCodec::unordered(columns, rows);
    for (std::size_t row = 0; row < rows; ++row)
      table.add(keys_.key_at(*keys, row, key_), count_of(row));
  }

  void add(const Batch& batch, Work::Table& table) {
    std::vector<ColumnPtr> columns;
    for (const auto& key : node_.keys) columns.push_back(batch.columns[key.input]);
    const Column& first = *columns[0];
    if (columns.size() > 1 || !first.dictionary || first.dictionary->size() > batch.rows)
      return add_keys(columns, batch.rows, table, [](std::size_t) { return std::uint64_t{1}; });

    std::vector<std::uint32_t> repeats(first.dictionary->size() + 1);  // the last for null
    std::vector<std::uint32_t> firsts;
    const auto repeats_of = [&,
                             has_nulls = first.has_nulls()](std::uint32_t row) -> std::uint32_t& {
      return has_nulls && first.is_null(row) ? repeats.back()
                                             : repeats[first.values<std::uint32_t>()[row]];
    };
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      if (repeats_of(row)++ == 0) firsts.push_back(row);
    }
    add_keys(std::array{take(columns[0], firsts)}, firsts.size(), table,
             [&](std::size_t i) { return std::uint64_t{repeats_of(firsts[i])}; });
  }

  // Returns whether a batch is full.
  bool hold(const EncodedPair& pair) {
    held_keys_.add(pair.key);
    held_counts_.push_back(decode_value<std::uint64_t>(pair.value));
    return held_keys_.is_full(rows_in_batch(keys_.size()));
  }

  // The order of the pairs has no meaning, so they make one segment.
  void in_batches(LocalPairs& pairs, Observer& observer,
                  FunctionRef<void(const std::vector<ColumnPtr>&)> visit) {
    const auto flush = [&] {
      if (!held_counts_.empty())
        visit(keys_.is_one_text() ? keys_.from_table(held_keys_.take())
                                  : keys_.decode(held_keys_.take(), 0));
      held_counts_.clear();
    };
    observer.start_segment(static_cast<std::uint32_t>(engine_.comm.rank()));
    Observer no_observer;
    pairs.scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& pair) {
      if (!hold(pair)) return;
      flush();
      observer.consumed(32 * kib);
    });
    flush();
  }

  PlanContext& context_;
  Engine& engine_;
  const AggregateNode& node_;
  GroupKeyCodec keys_;
  std::shared_ptr<Pairs> counts_;
  HeldStrings held_keys_;
  std::vector<std::uint64_t> held_counts_;
  Bytes key_;
};

}  // namespace

OperatorPtr open_counting(PlanContext& context, OperatorPtr input, const AggregateNode& aggregate) {
  return std::make_unique<CountOperator>(context, std::move(input), aggregate);
}

}  // namespace rankfold::detail
