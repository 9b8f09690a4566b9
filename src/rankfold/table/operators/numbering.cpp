// The operators that go by the order of rows: limit, number and union.

#include "rankfold/checkpoint/checkpointed_variable.h"
#include "rankfold/table/operators/positions.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {
namespace {

// No rank keeps more than the first rows that it sees. Where those come straight from an input,
// rank 0 first tries to find them at its start.
class LimitOperator final : public Operator {
 public:
  LimitOperator(PlanContext& context, const PlanNode& node, const LimitNode& limit)
      : limit_(limit), layout_(context.plan.columns, node.outputs) {
    constexpr std::uint64_t rows_for_one_rank = 1 << 20;
    OperatorPtr input = open(context, node.inputs[0]);
    std::uint64_t wanted = limit.offset + limit.count;
    const Input* const source = input->streamed_input();
    const auto reads_source = [source](const TableFiles& files) {
      return &files.input() == source;
    };
    const bool is_pipe = source != nullptr && source->facts().has_pipe;
    const bool reads_prefix = is_pipe ? std::ranges::count_if(context.tables, reads_source) <= 1
                                      : source != nullptr && !context.reads_whole_inputs &&
                                            wanted <= 16 * rows_for_one_rank;
    PrefixPass prefix{is_pipe ? UINT64_MAX : wanted + rows_for_one_rank};
    TableFiles* const files = input->files();
    const CheckpointedVariable saved(context.engine, prefix.gave_up, std::logical_or{});

    context.next_pass.prefix = reads_prefix ? &prefix : nullptr;
    stored_ = collect(
        context, std::move(input), {[&](const Batch& batch, LocalPairs& out) {
          const std::size_t rows = std::min<std::uint64_t>(wanted, batch.rows);
          wanted -= rows;
          visit_rows(batch, all_rows(rows), layout_.ids(), [&](const Batch& kept) {
            const ColumnPtr values = layout_.encode(kept);
            for (const std::string_view row : values->texts()) out.add_raw("", row);
          });
          if (reads_prefix && wanted == 0 && !std::exchange(has_stopped_, true))
            batch.origin->stop_after(batch.row_in_origin(std::max<std::size_t>(rows, 1) - 1));
        }});
    context.next_pass = {};
    if (!reads_prefix || !context.engine.comm.any(prefix.gave_up)) return;
    context.reads_whole_inputs = true;
    if (files != nullptr) files->look();
    throw StartAgain{"this LIMIT needs a second pass, which a pipe does not allow"};
  }

  void run(Observer& observer, VisitBatch visit) override {
    CountedRows(stored_, layout_).run(observer, [&](const Batch& batch, std::uint64_t first) {
      std::vector<std::uint32_t> rows = all_rows(batch.rows);
      std::erase_if(rows,
                    [&](std::uint32_t row) { return first + row - limit_.offset >= limit_.count; });
      visit_rows(batch, rows, layout_.ids(), visit);
    });
  }
  bool can_repeat() const override { return true; }
  std::size_t memory_held() const override { return 1; }  // since it starts with a collective

 private:
  const LimitNode& limit_;
  RowLayout layout_;
  std::shared_ptr<Pairs> stored_;
  bool has_stopped_ = false;
};

// A row's id is its segment and its place in that. A resumed pass may number its segments
// otherwise, so with checkpoints the ids are positions.
class NumberOperator final : public Operator {
 public:
  NumberOperator(PlanContext& context, const PlanNode& node, const NumberNode& number)
      : column_(number.number), input_(open(context, node.inputs[0])) {
    if (number.is_position || context.engine.journal != nullptr)
      counted_.emplace(context, std::move(input_),
                       RowLayout(context.plan.columns, node.inputs[0].outputs));
  }

  void run(Observer& observer, VisitBatch visit) override {
    const auto add = [&](const Batch& batch, Int128 first) {
      NumberBuilder numbers(batch.rows);
      for (std::size_t row = 0; row < batch.rows; ++row) numbers.add({first++});
      Batch wider = batch;
      wider.columns[column_] = numbers.finish();
      visit(wider);
    };
    if (counted_) return counted_->run(observer, add);
    Int128 next = 0;
    ForwardingObserver numberer(observer,
                                [&](std::uint32_t segment) { next = Int128{segment} << 40U; });
    input_->run(numberer,
                [&](const Batch& batch) { add(batch, std::exchange(next, next + batch.rows)); });
  }
  TableFiles* files() const override { return counted_ ? counted_->files() : input_->files(); }
  std::size_t memory_held() const override { return counted_ ? 1 : input_->memory_held(); }

 private:
  ColumnId column_;
  OperatorPtr input_;
  std::optional<CountedRows> counted_;
};

class UnionOperator final : public Operator {
 public:
  UnionOperator(PlanContext& context, const PlanNode& node, const UnionNode& all)
      : comm_(context.engine.comm), layout_(context.plan.columns, all.columns) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i)
      parts_.push_back(store_rows(context, open(context, node.inputs[i]),
                                  {context.plan.columns, all.of_inputs[i]}));
  }

  void run(Observer& observer, VisitBatch visit) override {
    std::vector<std::uint64_t> segments;
    for (const auto& part : parts_) {
      const LocalPairs& own = part->own(Order::any);
      segments.push_back(own.segments().empty() ? 0 : std::uint64_t{own.segment()} + 1);
    }
    comm_.max(segments);
    RowDecoder decoder(layout_, observer, visit);
    std::uint64_t before = 0;
    OnSegment renumberer([&](std::uint32_t number) {
      decoder.start_segment(narrow<std::uint32_t>(before + number));
    });
    for (std::size_t i = 0; i < parts_.size(); before += segments[i++])
      parts_[i]
          ->own(Order::any)
          .scan(Spool::Reader::keep, renumberer,
                [&](const EncodedPair& pair) { decoder.add(pair); });
    decoder.flush();
  }
  bool can_repeat() const override { return true; }
  std::size_t memory_held() const override { return 1; }  // since it starts with a collective

 private:
  Comm& comm_;
  RowLayout layout_;
  std::vector<std::shared_ptr<Pairs>> parts_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const LimitNode& limit) {
  return std::make_unique<LimitOperator>(context, node, limit);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const NumberNode& number) {
  return std::make_unique<NumberOperator>(context, node, number);
}

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const UnionNode& all) {
  return std::make_unique<UnionOperator>(context, node, all);
}

}  // namespace rankfold::detail
