#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/operators/positions.h"
#include "rankfold/table/operators/seen_keys.h"

namespace rankfold::detail {
namespace {

// The rows stay where they were read. Their keys are sorted, each with its row's position, and all
// but the first position of each key are left out.
class DistinctOperator final : public Operator {
 public:
  DistinctOperator(PlanContext& context, const PlanNode& node, const DistinctNode& distinct)
      : layout_(context.plan.columns, node.outputs) {
    store(context, open(context, node.inputs[0]), distinct.key);
    repeats_ = run_stage(context.engine, {.name = "distinct"}, [&](StageRun&) {
      return StageResult{positions_of_repeats(context.engine)};
    });
  }

  void run(Observer& observer, VisitBatch visit) override {
    CountedRows(stored_, layout_).run_except(*repeats_, observer, visit);
  }
  bool can_repeat() const override { return true; }

  std::size_t memory_held() const override {
    return stored_->engine().pool.share(shares::placed_values);
  }

 private:
  void store(PlanContext& context, OperatorPtr input, const KeyParts& key) {
    SeenKeys seen(context.engine);
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr keys = encode_keys(batch, key);
      const std::vector<std::uint32_t> rows = seen.rows_that_may_be_new(*keys);
      visit_rows(batch, rows, layout_.ids(), [&](const Batch& kept) {
        const ColumnPtr values = layout_.encode(kept);
        for (std::size_t i = 0; i < rows.size(); ++i)
          out.add_raw(keys->texts()[rows[i]], values->texts()[i]);
      });
    };
    stored_ = collect(context, std::move(input), {add});
  }

  std::unique_ptr<LocalPairs> positions_of_repeats(Engine& engine) const {
    constexpr std::size_t position_bytes = 6;
    const Phase phase(engine.report, "reduce");
    LocalPairs keys(engine);
    Bytes key;
    CountedRows(stored_, {Schema(1), {}}, 0)
        .run(keys, [&](const Batch& batch, std::uint64_t position) {
          for (const std::string_view text : batch.columns[0]->texts()) {
            // The hash tells most keys apart at once, however alike they start.
            key.clear();
            key.append_fixed(hash_bytes(text));
            key.append(text);
            append_big_endian(key, position++, position_bytes);
            keys.add_raw(key.view(), "");
          }
        });
    const auto sorter = sample_sort(
        keys, [](std::string_view whole) { return Together{whole.size() - position_bytes}; });

    auto repeats = std::make_unique<LocalPairs>(engine);
    repeats->start_own_segment();
    std::string last;
    for (EncodedPair record; sorter->next(record);) {
      const std::string_view text = record.key.substr(0, record.key.size() - position_bytes);
      if (text != last) {
        last = text;
        continue;
      }
      const std::uint64_t position =
          __builtin_bswap64(load<std::uint64_t>(record.key.data() + record.key.size() - 8))
              << 16U >>
          16U;
      repeats->add_raw(encode_key<std::uint64_t>(key, position), "");
    }
    return repeats;
  }

  RowLayout layout_;
  std::shared_ptr<Pairs> stored_;
  std::shared_ptr<Pairs> repeats_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const DistinctNode& distinct) {
  return std::make_unique<DistinctOperator>(context, node, distinct);
}

}  // namespace rankfold::detail
