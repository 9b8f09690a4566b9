// The sort operator: normalized keys through the engine's sample sort, with a filter in front for a
// top-N.

#include "rankfold/dataset/public/top_filter.h"
#include "rankfold/output/batch_writer.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {
namespace {

class SortOperator final : public Operator {
 public:
  SortOperator(PlanContext& context, const PlanNode& node, const SortNode& sort)
      : layout_(context.plan.columns, node.outputs),
        top_(sort.top.value_or(UINT64_MAX)),
        gives_lines_(&node == &context.plan.root && node.outputs.size() == 1 &&
                     context.plan.columns[node.outputs[0]].storage == Storage::formatted) {
    OperatorPtr input = open(context, node.inputs[0]);
    const bool may_be_saved = context.engine.journal != nullptr;
    TopFilter contenders(context.engine, top_);
    Bytes key;
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr keys = encode_keys(batch, sort.key);
      std::vector<std::uint32_t> rows = all_rows(batch.rows);
      if (sort.top)
        std::erase_if(rows, [&](std::uint32_t row) {
          return !contenders.admits_encoded(keys->texts()[row]);
        });
      visit_rows(batch, rows, layout_.ids(), [&](const Batch& kept) {
        const ColumnPtr values = layout_.encode(kept);
        for (std::size_t i = 0; i < rows.size(); ++i) {
          key.clear();
          key.append(keys->texts()[rows[i]]);
          append_segment(key, out, may_be_saved);
          out.add_raw(key.view(), values->texts()[i]);
        }
      });
    };
    records_ = collect(context, std::move(input), {.add = add, .loading = Loading::renumbered});
  }

  // It lets go of the records, so that no checkpoint saves what has been used up.
  void run(Observer& observer, VisitBatch visit) override {
    const std::shared_ptr<Pairs> records = std::move(records_);
    RowDecoder decoder(layout_, observer, visit);
    // With the sizes known, each rank can write its lines at once.
    auto* const writer =
        gives_lines_ && top_ == UINT64_MAX ? dynamic_cast<BatchWriter*>(&observer) : nullptr;
    visit_in_order(
        records->own(Order::any), top_, decoder,
        [&](const EncodedPair& pair) { decoder.add(pair); },
        [&](const Sorter& sorter) {
          if (writer != nullptr) writer->expect_lines(sorter.added(), sorter.bytes_of_values());
        });
    decoder.flush();
  }

  std::size_t memory_held() const override { return records_->engine().pool.share(shares::sorter); }

 private:
  RowLayout layout_;
  std::uint64_t top_;
  bool gives_lines_;
  std::shared_ptr<Pairs> records_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const SortNode& sort) {
  return std::make_unique<SortOperator>(context, node, sort);
}

}  // namespace rankfold::detail
