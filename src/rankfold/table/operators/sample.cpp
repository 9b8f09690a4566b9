// Sampling by a hash of each row's position: Bernoulli for a fraction, and bottom-k for a size. So
// the sample depends on the seed and not on the ranks.

#include <cmath>

#include "rankfold/base/public/hash.h"
#include "rankfold/dataset/public/top_filter.h"
#include "rankfold/table/operators/positions.h"

namespace rankfold::detail {
namespace {

// Each row draws by its position, and the sample is those that draw least.
class SampleOperator final : public Operator {
 public:
  SampleOperator(PlanContext& context, const PlanNode& node, const SampleStep& sample)
      : engine_(context.engine),
        sample_(sample),
        layout_(context.plan.columns, node.outputs),
        rows_(context, open(context, node.inputs[0]), layout_) {}

  void run(Observer& observer, VisitBatch visit) override {
    sample_.size ? take_least(*sample_.size, observer, visit) : take_fraction(observer, visit);
  }

  std::size_t memory_held() const override { return engine_.pool.share(shares::sorter); }

 private:
  std::uint64_t draw_for(std::uint64_t position) const { return draw_at(sample_.seed, position); }

  void take_fraction(Observer& observer, VisitBatch visit) {
    rows_.run(observer, [&](const Batch& batch, std::uint64_t first) {
      std::vector<std::uint32_t> rows = all_rows(batch.rows);
      std::erase_if(rows, [&](std::uint32_t row) {
        return !(fraction_of_draw(draw_for(first + row)) < sample_.fraction);
      });
      visit_rows(batch, rows, layout_.ids(), visit);
    });
  }

  void take_least(std::uint64_t size, Observer& observer, VisitBatch visit) {
    TopFilter contenders(engine_, size);
    LocalPairs by_draw(engine_);
    Bytes key;
    const auto start_key = [&](std::uint64_t position) {
      key.clear();
      append_big_endian(key, draw_for(position), sizeof position);
      return key.view();
    };
    rows_.run(by_draw, [&](const Batch& batch, std::uint64_t first) {
      std::vector<std::uint32_t> rows = all_rows(batch.rows);
      std::erase_if(rows, [&](std::uint32_t row) {
        return !contenders.admits_encoded(start_key(first + row));
      });
      visit_rows(batch, rows, layout_.ids(), [&](const Batch& kept) {
        const ColumnPtr values = layout_.encode(kept);
        for (std::size_t i = 0; i < rows.size(); ++i) {
          start_key(first + rows[i]);
          append_big_endian(key, first + rows[i], sizeof first);
          by_draw.add_raw(key.view(), values->texts()[i]);
        }
      });
    });
    LocalPairs by_position(engine_);
    visit_in_order(by_draw, size, by_position, [&](const EncodedPair& pair) {
      by_position.add_raw(pair.key.substr(sizeof size), pair.value);
    });
    RowDecoder decoder(layout_, observer, visit);
    visit_in_order(by_position, size, decoder, [&](const EncodedPair& pair) { decoder.add(pair); });
    decoder.flush();
  }

  Engine& engine_;
  const SampleStep& sample_;
  RowLayout layout_;
  CountedRows rows_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const SampleStep& sample) {
  return std::make_unique<SampleOperator>(context, node, sample);
}

}  // namespace rankfold::detail
