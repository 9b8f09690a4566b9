// A hash join. One side is stored first, and its keys filter the scans of the other. The method is
// then chosen by the true size of the right side:
//
// | Right side | Order | Method |
// |---|---|---|
// | small | any | It is broadcast, and the left rows pass through its table where they are |
// | large | unseen | Both sides are partitioned by hash |
// | large | seen | The left's keys are, and each partner is sent to the position of its left row |

#include <algorithm>

#include "rankfold/engine/partitioned_join.h"
#include "rankfold/table/operators/join/key_filter.h"
#include "rankfold/table/operators/join/match_writer.h"
#include "rankfold/table/operators/positions.h"
#include "rankfold/table/operators/seen_keys.h"

namespace rankfold::detail {
namespace {

ColumnPtr join_keys(const Batch& batch, const KeyParts& key, std::string_view for_null) {
  if (key.empty()) return repeated(column_of("all"), batch.rows);
  const auto keys = std::const_pointer_cast<Column>(encode_keys(batch, key, true));
  for (const KeyPart& part : key) {
    const Column& first = *batch.columns[part.values ? *part.values : part.texts.value()];
    const ColumnPtr texts = part.values && part.texts && first.has_nulls()
                                ? without_dictionary(batch.columns[*part.texts])
                                : nullptr;
    for (std::size_t row = 0; first.has_nulls() && row < batch.rows; ++row) {
      const bool is_word =
          texts && !texts->texts()[row].empty() && !marks_missing(texts->texts()[row]);
      if (first.is_null(row) && !is_word) keys->values<std::string_view>()[row] = for_null;
    }
  }
  return keys;
}

constexpr std::size_t row_position_bytes = 6;

// Each key with its row's position, and perhaps with the row.
std::unique_ptr<LocalPairs> with_positions(const std::shared_ptr<Pairs>& rows, bool keeps_rows) {
  LocalPairs& own = rows->own(Order::any);
  auto out = std::make_unique<LocalPairs>(own.engine());
  const SegmentPlaces places = place_segments(own.engine().comm, own.segment_sizes());
  auto start = places.starts.begin();
  std::uint64_t position = 0;
  ForwardingObserver numberer(*out, [&](std::uint32_t /*segment*/) { position = *start++; });
  Bytes value;
  own.scan(Spool::Reader::keep, numberer, [&](const EncodedPair& pair) {
    value.clear();
    append_big_endian(value, position++, row_position_bytes);
    if (keeps_rows) value.append(pair.value);
    if (pair.key != keys_for_null[0] && pair.key != keys_for_null[1])
      out->add_raw(pair.key, value.view());
  });
  return out;
}

// By the positions of the left rows: each partner, behind its own position. Without
// `needs_partners`, at least one.
Pairs partners_by_position(const std::shared_ptr<Pairs>& left, const std::shared_ptr<Pairs>& right,
                           bool needs_partners) {
  PartitionedJoin join(*with_positions(left, false), *with_positions(right, needs_partners),
                       needs_partners);
  auto partners = std::make_unique<LocalPairs>(left->engine());
  partners->start_own_segment();
  Bytes key;
  std::uint64_t count = 0;
  join.for_each_part([&](const PartitionedJoin::JoinPart& part) {
    Spool::Reader reader(part.left, Spool::Reader::keep);
    for (EncodedPair pair; reader.next(pair);) {
      std::uint64_t position = 0;
      for (const char byte : pair.value)
        position = position << 8U | static_cast<unsigned char>(byte);
      part.right.find(pair.key, part.right.start(pair.key), [&](std::string_view partner) {
        partners->add_raw(encode_key<std::uint64_t>(key, position), partner);
        if (++count % 4096 == 0) left->engine().comm.poll();
        return needs_partners;
      });
    }
  });
  return {std::move(partners), Pairs::State::in_order, false};
}

class JoinOperator final : public Operator {
 public:
  JoinOperator(PlanContext& context, const PlanNode& node, const JoinNode& join)
      : context_(context),
        engine_(context.engine),
        join_(join),
        outputs_(node.outputs),
        layouts_{layout_of(node, 0), layout_of(node, 1)} {
    const std::size_t first = join.is_left_small || join.type == JoinType::outer ? 0 : 1;
    store(open(context, node.inputs[first]), first);
    context.keys_of_joins[join.encoded_key] = stored_.at(first);
    OperatorPtr second = open(context, node.inputs[1 - first]);
    // With checkpoints, the stages must not depend on what fits.
    if (first == 1 && engine_.journal == nullptr && can_stream(*second))
      left_ = std::move(second);
    else
      store(std::move(second), 1 - first);
  }

  void run(Observer& observer, VisitBatch visit) override {
    MatchWriter matches(context_, join_, join_.type, layouts_[0], layouts_[1], outputs_, visit);
    if (left_) {
      const JoinIndex index(stored_[1]->own(Order::any));
      const Phase phase(engine_.report, "join");
      return left_->run(observer, [&](const Batch& batch) {
        matches.probe(index, batch, *join_keys(batch, join_.keys[0], keys_for_null[0]));
      });
    }
    std::uint32_t next_segment = 0;
    ForwardingObserver forwarding(observer,
                                  [&](std::uint32_t segment) { next_segment = segment + 1; });
    match(0, forwarding, matches);
    if (join_.type == JoinType::outer) add_right_rows_alone(observer, next_segment, visit);
  }

  TableFiles* files() const override { return left_ ? left_->files() : nullptr; }

  std::size_t memory_held() const override {
    return left_ ? index_bytes_ + left_->memory_held() : engine_.pool.share(shares::join_index);
  }

 private:
  RowLayout layout_of(const PlanNode& node, std::size_t side) const {
    ColumnIds needed;
    std::ranges::set_union(node.outputs, join_.condition ? join_.condition->columns() : ColumnIds(),
                           std::back_inserter(needed));
    ColumnIds ids;
    std::ranges::set_intersection(needed, node.inputs[side].outputs, std::back_inserter(ids));
    return {context_.plan.columns, ids};
  }

  void store(OperatorPtr input, std::size_t side) {
    const bool keeps_nulls =
        join_.type == JoinType::outer || (side == 0 && !join_.needs_partners());
    std::optional<SeenKeys> seen;
    if (side == 1 && !join_.takes_partners() && !join_.condition) seen.emplace(engine_);
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr keys = join_keys(batch, join_.keys.at(side), keys_for_null.at(side));
      std::vector<std::uint32_t> rows =
          seen ? seen->rows_that_may_be_new(*keys) : all_rows(batch.rows);
      if (!keeps_nulls)
        std::erase_if(rows, [&](std::uint32_t row) {
          return keys->texts()[row][0] == keys_for_null.at(side)[0];
        });
      visit_rows(batch, rows, layouts_.at(side).ids(), [&](const Batch& kept) {
        const ColumnPtr values = layouts_.at(side).encode(kept);
        for (std::size_t i = 0; i < rows.size(); ++i)
          out.add_raw(keys->texts()[rows[i]], values->texts()[i]);
      });
    };
    stored_.at(side) = collect(context_, std::move(input), {add});
  }

  bool can_stream(const Operator& left) {
    LocalPairs& right = stored_[1]->own(Order::any);
    index_bytes_ = JoinIndex::bytes_for(right);
    return is_worth_broadcast(right, join_.estimates ? join_.estimates->sides[0] : 0) &&
           index_bytes_ + left.memory_held() <= engine_.pool.share(shares::join_index);
  }

  // Every rank inserts each broadcast row. Partitioning costs more for each row, but ranks share
  // it.
  bool is_worth_broadcast(LocalPairs& side, double other_rows) const {
    constexpr double always = 50'000;
    const auto ranks = static_cast<double>(engine_.comm.ranks());
    const auto rows = static_cast<double>(engine_.comm.sum(side.count()));
    const auto bytes = static_cast<double>(engine_.comm.sum(side.bytes()));
    const bool is_cheaper =
        join_.is_ordered || !join_.estimates
            ? bytes < 64 * mib || bytes < 4 * static_cast<double>(join_.bytes_of_input) / ranks
            : rows < always || rows < 1.5 * (rows + other_rows) / ranks;
    return is_cheaper && JoinIndex::fits(side);
  }

  // Gives `matches` the stored rows of one side, with their partners.
  void match(std::size_t side, Observer& observer, MatchWriter& matches) {
    const std::shared_ptr<Pairs>& rows = stored_.at(side);
    LocalPairs& others = stored_.at(1 - side)->own(Order::any);
    if (!is_worth_broadcast(others, static_cast<double>(engine_.comm.sum(rows->own_count()))))
      return join_.is_ordered ? match_by_position(side, observer, matches)
                              : match_by_partition(side, observer, matches);
    const JoinIndex index(others);
    const Phase phase(engine_.report, "join");
    read_stored(rows, layouts_.at(side), join_.encoded_key)->run(observer, [&](const Batch& batch) {
      matches.probe(index, batch, *batch.columns[join_.encoded_key]);
    });
  }

  void match_by_partition(std::size_t side, Observer& observer, MatchWriter& matches) {
    PartitionedJoin join(stored_.at(side)->own(Order::any), stored_.at(1 - side)->own(Order::any),
                         join_.type == JoinType::inner);
    observer.start_segment(static_cast<std::uint32_t>(engine_.comm.rank()));
    std::vector<bool> has_partner;  // between the steps of a partition
    Lease lease(engine_.pool);
    join.for_each_part([&](const PartitionedJoin::JoinPart& part) {
      const bool has_steps = !part.is_first || !part.is_last;
      if (part.is_first) {
        lease.resize(has_steps ? part.left_count / 8 : 0);
        has_partner = std::vector<bool>(has_steps ? part.left_count : 0);
      }
      auto flags = has_partner.begin();
      const auto probe = [&](const Batch& batch) {
        const auto rows = static_cast<std::ptrdiff_t>(has_steps ? batch.rows : 0);
        matches.has_partner.assign(flags, flags + rows);
        matches.probe(part.right, batch, *batch.columns[join_.encoded_key], part.is_last);
        if (!part.is_last) std::copy_n(matches.has_partner.begin(), rows, flags);
        flags += rows;
        engine_.comm.poll();
      };
      RowDecoder decoder(layouts_.at(side), observer, probe, join_.encoded_key);
      Spool::Reader reader(part.left, Spool::Reader::keep);
      for (EncodedPair pair; reader.next(pair);) decoder.add(pair);
      decoder.flush();
    });
  }

  void match_by_position(std::size_t side, Observer& observer, MatchWriter& matches) {
    const std::shared_ptr<Pairs>& rows = stored_.at(side);
    std::optional<PlacedValues> placed;
    {
      Pairs partners = partners_by_position(
          rows, stored_.at(1 - side), (side == 0 && join_.takes_partners()) || join_.condition);
      placed.emplace(rows->own(Order::any).segment_sizes(), partners);
    }
    const Phase phase(engine_.report, "join");
    ForwardingObserver follower(observer,
                                [&](std::uint32_t segment) { placed->start_segment(segment); });
    read_stored(rows, layouts_.at(side))->run(follower, [&](const Batch& batch) {
      matches.add(batch, [&](std::uint32_t /*row*/, auto take) {
        placed->next(
            [&](std::uint64_t, std::string_view value) { take(value.substr(row_position_bytes)); });
      });
    });
  }

  // An anti join of the right side with the left, in segments that follow all others.
  void add_right_rows_alone(Observer& observer, std::uint32_t next_segment, VisitBatch visit) {
    observer.end_segment();
    const std::uint64_t first = engine_.comm.max(next_segment);
    OnSegment later([&](std::uint32_t segment) {
      observer.start_segment(narrow<std::uint32_t>(first + segment));
    });
    MatchWriter matches(context_, join_, JoinType::anti, layouts_[1], layouts_[0], outputs_, visit);
    match(1, later, matches);
  }

  PlanContext& context_;
  Engine& engine_;
  const JoinNode& join_;
  const ColumnIds& outputs_;
  std::array<RowLayout, 2> layouts_;
  std::array<std::shared_ptr<Pairs>, 2> stored_;
  std::size_t index_bytes_ = 0;
  OperatorPtr left_;  // unless that is stored
};

}  // namespace

OperatorPtr open_step(PlanContext& context, const PlanNode& node, const JoinNode& join) {
  return std::make_unique<JoinOperator>(context, node, join);
}

}  // namespace rankfold::detail
