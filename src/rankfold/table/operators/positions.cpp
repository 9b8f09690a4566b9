// Numbers rows across the ranks, and joins values with them by those numbers.

#include "rankfold/table/operators/positions.h"

namespace rankfold::detail {
namespace {

class Except final : public Operator {
 public:
  Except(PlanContext& context, const PlanNode& node, const ExceptStep& except)
      : rows_(context, open(context, node.inputs[0]), {context.plan.columns, node.outputs},
              except.sizes),
        left_out_(*except.positions) {}

  void run(Observer& observer, VisitBatch visit) override {
    rows_.run_except(left_out_, observer, visit);
  }
  TableFiles* files() const override { return rows_.files(); }

  std::size_t memory_held() const override {
    return left_out_.engine().pool.share(shares::placed_values);
  }

 private:
  CountedRows rows_;
  Pairs& left_out_;
};

}  // namespace

PlacedValues::SegmentSizes count_rows(Operator& rows) {
  PlacedValues::SegmentSizes counted;
  OnSegment counter([&](std::uint32_t segment) { counted.emplace_back(segment, 0); });
  rows.run(counter, [&](const Batch& batch) { counted.back().second += batch.rows; });
  return counted;
}

void run_beside(Operator& rows, const PlacedValues::SegmentSizes& sizes, Pairs& by_position,
                Observer& observer, FunctionRef<void(const Batch&, PlacedValues&)> visit) {
  PlacedValues placed(sizes, by_position);
  ForwardingObserver follower(observer,
                              [&](std::uint32_t segment) { placed.start_segment(segment); });
  follower.barriers = nullptr;
  rows.run(follower, [&](const Batch& batch) { visit(batch, placed); });
  placed.finish();
}

std::vector<std::uint32_t> rows_without_values(const Batch& batch, PlacedValues& placed) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < batch.rows; ++row) {
    bool has_value = false;
    placed.next([&](std::uint64_t, std::string_view) { has_value = true; });
    if (!has_value) rows.push_back(row);
  }
  return rows;
}

CountedRows::CountedRows(PlanContext& context, OperatorPtr input, RowLayout layout,
                         std::optional<SegmentSizes> sizes)
    : engine_(context.engine),
      columns_(layout.ids()),
      rows_(std::move(input)),
      sizes_(std::move(sizes)),
      is_first_pass_(sizes_) {
  if (!sizes_) sizes_ = rows_->segment_sizes();
  if (sizes_) return;
  if (!rows_->can_repeat()) {
    stored_ = store_rows(context, std::move(rows_), layout);
    rows_ = read_stored(stored_, std::move(layout));
    return;
  }
  TableFiles* const read = rows_->files();
  if (read != nullptr) read->start_statistics();
  sizes_ = count_rows(*rows_);
  context.conclude(read);
  context.check_guesses(read);
}

CountedRows::CountedRows(std::shared_ptr<Pairs> stored, RowLayout layout,
                         std::optional<ColumnId> for_keys)
    : engine_(stored->engine()),
      columns_(layout.ids()),
      stored_(std::move(stored)),
      rows_(read_stored(stored_, std::move(layout), for_keys)) {}

const CountedRows::SegmentSizes& CountedRows::sizes() {
  return sizes_ ? *sizes_ : sizes_.emplace(stored_->own(Order::any).segment_sizes());
}

void CountedRows::run(Observer& observer, FunctionRef<void(const Batch&, std::uint64_t)> visit) {
  const SegmentSizes& own = sizes();
  const SegmentPlaces places = place_segments(engine_.comm, own);
  std::size_t segments = 0;
  std::uint64_t position = 0;
  ForwardingObserver numberer(observer, [&](std::uint32_t segment) {
    require(segments < own.size() && own[segments].first == segment,
            "both passes have the same segments");
    position = places.starts[segments++];
  });
  numberer.barriers = nullptr;
  rows_->run(numberer, [&](const Batch& batch) {
    visit(batch, std::exchange(position, position + batch.rows));
  });
}

void CountedRows::run_except(Pairs& left_out, Observer& observer, VisitBatch visit) {
  run_beside(*rows_, sizes(), left_out, observer, [&](const Batch& batch, PlacedValues& placed) {
    visit_rows(batch, rows_without_values(batch, placed), columns_, visit);
  });
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const ExceptStep& except) {
  return std::make_unique<Except>(context, node, except);
}

}  // namespace rankfold::detail
