// Each rank adds up what it reads, and one sort brings the parts of each group together.
//
// To count different values, each pair of a key and a value is a record of its own, without totals.
// Repeats of those meet by hash, so no group's values gather on one rank. The rest are counted like
// rows.

#include <algorithm>

#include "rankfold/columns/nested.h"
#include "rankfold/engine/map_reduce.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/operators/aggregate/group_merger.h"
#include "rankfold/table/operators/aggregate/group_table.h"
#include "rankfold/table/operators/seen_keys.h"

namespace rankfold::detail {
namespace {

class Aggregation final : public Operator {
 public:
  Aggregation(PlanContext& context, OperatorPtr input, const AggregateNode& aggregate)
      : context_(context),
        engine_(context.engine),
        node_(aggregate),
        keys_(aggregate, context.plan.columns),
        layout_(aggregate, context.plan.columns) {
    add_up(std::move(input));
    if (layout_.distinct_inputs.empty()) return;
    records_ = run_stage(engine_, {.name = "distinct values"}, [&](StageRun&) {
      const std::shared_ptr<Pairs> used_up = std::move(records_);
      return StageResult{with_values_counted(used_up->own(Order::any))};
    });
  }

  void run(Observer& observer, VisitBatch visit) override {
    const Phase phase(engine_.report, "reduce");
    const std::shared_ptr<Pairs> records = std::move(records_);
    LocalPairs& own = records->own(Order::any);
    const auto fewer = layout_.medians > 0
                           ? with_large_groups_reduced(own, keys_, quantile_calls(node_, layout_))
                           : nullptr;
    const auto sorter = sample_sort(fewer ? *fewer : own, [this](std::string_view key) {
      return Together{keys_.group_in(key).size()};
    });
    const bool lacks_its_row =
        (keys_.size() == 0 || node_.last_key_of_total) && !engine_.comm.any(sorter->added() > 0);
    const auto local = engine_.comm.agreement().forbid_collectives();
    observer.start_segment(static_cast<std::uint32_t>(engine_.comm.rank()));
    GroupMerger merger(context_, node_, keys_, layout_, visit);
    if (lacks_its_row && engine_.comm.is_root()) merger.start_group(key_of_total());
    for (EncodedPair record; sorter->next(record);) merger.add(record);
    merger.finish();
  }

  std::size_t memory_held() const override {
    return engine_.pool.share(shares::sorter) +
           (layout_.medians > 0 ? engine_.pool.share(shares::values_of_groups) : 0);
  }

 private:
  std::string key_of_total() const {
    std::vector<ColumnPtr> keys(keys_.size(), nulls(Physical::bytes, 1));
    if (node_.last_key_of_total) keys.back() = column_of(Decimal{*node_.last_key_of_total});
    const ColumnPtr encoded = GroupKeyCodec::unordered(keys, 1);
    return std::string(keys_.hash_bytes(), '\0').append(encoded->texts()[0]);
  }

  // With the shares that these aggregates leave unused, and without what their input holds.
  std::size_t memory_for_groups(std::size_t held) const {
    const Pool& pool = engine_.pool;
    const std::size_t all = pool.share(shares::groups) +
                            (layout_.medians == 0 ? pool.share(shares::values_of_groups) : 0) +
                            (layout_.distinct_inputs.empty() ? pool.share(shares::seen_keys) : 0);
    return std::clamp(all - std::min(all, held), std::min(pool.share(shares::fewest_groups), gib),
                      16 * gib);
  }

  void add_up(OperatorPtr input) {
    GroupTable table(engine_, keys_, layout_, memory_for_groups(input->memory_held()));
    std::optional<SeenKeys> seen;
    if (!layout_.distinct_inputs.empty()) seen.emplace(engine_);
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      std::vector<ColumnPtr> keys;
      for (const auto& key : node_.keys) keys.push_back(batch.columns[key.input]);
      table.add(keys, batch, out);
      if (!layout_.listed_inputs.empty()) add_items(keys, batch, out);
      for (std::size_t i = 0; i < layout_.distinct_inputs.size(); ++i)
        add_values(keys, batch.columns[layout_.distinct_inputs[i]], i + 1, *seen, out);
    };
    records_ =
        collect(context_, std::move(input), {add, [&](LocalPairs& out) { table.flush(out); }});
  }

  void add_items(std::span<const ColumnPtr> keys, const Batch& batch, LocalPairs& out) const {
    const ColumnPtr groups = keys_.for_records(keys, batch.rows);
    Bytes key;
    for (std::size_t part = layout_.medians; const ColumnId input : layout_.listed_inputs) {
      const ColumnPtr items = without_dictionary(batch.columns[input]);
      ++part;
      for (std::size_t row = 0; row < batch.rows; ++row) {
        if (items->is_null(row)) continue;
        const std::string_view item = item_behind_key(items->texts()[row]);
        keys_.start_record_key(key, groups->texts()[row]);
        keys_.append_part(key, part, {items->texts()[row].data(), item.data()});
        out.add_raw(key.view(), item);
      }
    }
  }

  // A record of a value has the number of its counter, the key and the value.
  void add_values(std::span<const ColumnPtr> keys, const ColumnPtr& values, std::size_t counter,
                  SeenKeys& seen, LocalPairs& out) {
    const ColumnPtr of_keys = GroupKeyCodec::unordered(keys, values->size());
    const ColumnPtr of_values = values->physical == Physical::bytes
                                    ? without_dictionary(values)
                                    : GroupKeyCodec::unordered({&values, 1}, values->size());
    TextBuilder builder(values->size());
    std::size_t count = 0;
    for (std::size_t row = 0; row < values->size(); ++row) {
      if (values->is_null(row)) continue;
      ++count;
      builder.add_written([&](Bytes& bytes) {
        bytes.append_varint(counter);
        bytes.append(of_keys->texts()[row]);
        bytes.append(of_values->texts()[row]);
      });
    }
    const std::shared_ptr<Column> records = builder.finish();
    records->truncate(count);
    for (const std::uint32_t row : seen.rows_that_may_be_new(*records))
      out.add_raw(records->texts()[row], "");
  }

  std::unique_ptr<LocalPairs> different_values(LocalPairs& records, LocalPairs& others) const {
    const auto either = [](Nothing, Nothing) { return Nothing{}; };
    MapReduce<Nothing, decltype(either)> work(engine_, either, false);
    records.scan(Spool::Reader::drain, work.observer(), [&](const EncodedPair& record) {
      record.value.empty() ? work.table().add(record.key, {})
                           : others.add_raw(record.key, record.value);
    });
    work.finish_sending();
    return work.finish();
  }

  std::unique_ptr<LocalPairs> with_values_counted(LocalPairs& records) {
    const Phase phase(engine_.report, "reduce");
    auto out = std::make_unique<LocalPairs>(engine_);
    out->start_own_segment();
    const std::unique_ptr<LocalPairs> values = different_values(records, *out);

    GroupTable table(engine_, keys_, layout_, memory_for_groups(0));
    HeldStrings held;
    std::vector<std::uint32_t> counters;
    const auto count_held = [&] {
      table.count(keys_.decode(held.take(), 0), counters, *out);
      counters.clear();
    };
    Observer no_observer;
    values->scan(Spool::Reader::drain, no_observer, [&](const EncodedPair& record) {
      const char* at = record.key.data();
      counters.push_back(static_cast<std::uint32_t>(get_varint(at)));
      held.add({at, record.key.end()});
      if (held.is_full(rows_in_batch(keys_.size()))) count_held();
    });
    count_held();
    table.flush(*out);
    return out;
  }

  PlanContext& context_;
  Engine& engine_;
  const AggregateNode& node_;
  GroupKeyCodec keys_;
  TotalsLayout layout_;
  std::shared_ptr<Pairs> records_;
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const AggregateNode& aggregate) {
  OperatorPtr input = open(context, node.inputs[0]);
  const auto is_count = [](const AggregateNode::AggregateCall& call) {
    return call.kind == AggregateNode::AggregateCall::Kind::count && !call.input;
  };
  if (input->memory_held() == 0 && !aggregate.keys.empty() && !aggregate.last_key_of_total &&
      std::ranges::all_of(aggregate.calls, is_count))
    return open_counting(context, std::move(input), aggregate);
  return std::make_unique<Aggregation>(context, std::move(input), aggregate);
}

}  // namespace rankfold::detail
