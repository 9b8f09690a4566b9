// Joins keep the order of the left side, and then that of the right. The left rows stay where they
// are. If it fits, the right side goes to every rank as a hash table. Otherwise it is sorted
// together with the left's keys, and each match is sent to the position of its left row.

#include <algorithm>

#include "rankfold/engine/join_index.h"
#include "rankfold/engine/sort/sample_sort.h"
#include "rankfold/table/operators/positions.h"

namespace rankfold::detail {
namespace {

// No value's key starts like these, so a row with a null in its key meets none of the other side.
constexpr std::array<std::string_view, 2> keys_for_null{"\1", "\2"};

bool takes_partners(JoinType type) { return type != JoinType::semi && type != JoinType::anti; }
bool keeps_unmatched(JoinType type) { return type != JoinType::inner && type != JoinType::semi; }

ColumnPtr join_keys(const Batch& batch, const KeyParts& key, std::string_view for_null) {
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

// Makes batches of left rows with their partners.
class MatchWriter {
 public:
  MatchWriter(JoinType type, const ColumnIds& of_left, const RowLayout& of_right,
              const ColumnIds& outputs, VisitBatch visit)
      : type_(type),
        of_left_(of_left),
        of_right_(of_right),
        outputs_(outputs),
        visit_(visit),
        most_rows_(rows_in_batch(outputs.size())) {}

  // `find(row, take)` gives `take` each partner of the row, for as long as that returns true.
  template <class Find>
  void add(const Batch& left, Find find) {
    for (std::uint32_t row = 0; row < left.rows; ++row) {
      bool has_partner = false;
      find(row, [&](std::string_view partner) {
        if (type_ != JoinType::anti && (takes_partners(type_) || !has_partner))
          add_match(left, row, partner);
        has_partner = true;
        return takes_partners(type_);
      });
      if (has_partner || !keeps_unmatched(type_)) continue;
      unmatched_.push_back(rows_.size());
      add_match(left, row, {});
    }
    flush(left);
  }

 private:
  void add_match(const Batch& left, std::uint32_t row, std::string_view partner) {
    rows_.push_back(row);
    partners_.add(partner);
    if (partners_.is_full(most_rows_)) flush(left);
  }

  void flush(const Batch& left) {
    if (rows_.empty()) return;
    const std::span<std::string_view> partners = partners_.take();
    for (const std::size_t place : unmatched_) partners[place] = {};
    const bool has_repeats = std::ranges::adjacent_find(rows_) != rows_.end();
    Batch joined = rows_.size() == left.rows && !has_repeats ? left : left.taken(rows_, of_left_);
    of_right_.decode(partners, joined);
    has_repeats ? splitter_.split(joined, outputs_, visit_) : visit_(joined);
    rows_.clear();
    unmatched_.clear();
  }

  JoinType type_;
  const ColumnIds& of_left_;
  const RowLayout& of_right_;
  const ColumnIds& outputs_;
  VisitBatch visit_;
  std::size_t most_rows_;
  std::vector<std::uint32_t> rows_;
  HeldStrings partners_;
  std::vector<std::size_t> unmatched_;
  BatchSplitter splitter_;
};

void probe(const JoinIndex& index, const Batch& left, const Column& keys, MatchWriter& matches) {
  constexpr std::size_t ahead = 16;
  std::vector<std::uint64_t> hashes(left.rows);
  const auto fetch = [&](std::size_t row) {
    if (row < left.rows) hashes[row] = index.start(keys.texts()[row]);
    if (row >= ahead && row - ahead < left.rows) index.approach(hashes[row - ahead]);
  };
  for (std::size_t row = 0; row < 2 * ahead; ++row) fetch(row);
  matches.add(left, [&](std::uint32_t row, auto take) {
    fetch(row + 2 * ahead);
    index.find(keys.texts()[row], hashes[row], take);
  });
}

Pairs different_keys_of(Pairs& side) {
  Engine& engine = side.engine();
  LocalPairs keys(engine);
  side.own(Order::any).scan(Spool::Reader::keep, keys, [&](const EncodedPair& pair) {
    keys.add_raw(pair.key, "");
  });
  const auto sorter = sample_sort(keys, equal_keys_together);
  auto out = std::make_unique<LocalPairs>(engine);
  out->start_own_segment();
  std::string last;
  for (EncodedPair record; sorter->next(record); last = record.key) {
    if (record.key != last) out->add_raw(record.key, "");
  }
  return {std::move(out), Pairs::State::in_order, false};
}

// By the positions of the left rows: each partner, behind its number among those of that row.
constexpr std::size_t partner_number_bytes = 5;
Pairs partners_by_position(const std::shared_ptr<Pairs>& left, Pairs& right) {
  Engine& engine = right.engine();
  auto keys = std::make_unique<LocalPairs>(engine);
  CountedRows(left, {Schema(1), {}}, 0).run(*keys, [&](const Batch& batch, std::uint64_t position) {
    for (const std::string_view key : batch.columns[0]->texts()) {
      if (key != keys_for_null[0] && key != keys_for_null[1])
        keys->add_raw(key, bytes_of(&position));
      ++position;
    }
  });
  Pairs positions(std::move(keys), Pairs::State::in_order, right.has_text_keys());

  auto partners = std::make_unique<LocalPairs>(engine);
  std::uint64_t last = UINT64_MAX;
  std::uint64_t number = 0;
  Bytes key;
  Bytes value;
  joined(positions, right, {})
      ->scan(Spool::Reader::drain, *partners, [&](const EncodedPair& match) {
        const auto position = load<std::uint64_t>(match.value.data());
        number = std::exchange(last, position) == position ? number + 1 : 0;
        value.clear();
        append_big_endian(value, number, partner_number_bytes);
        value.append(match.value.substr(sizeof position));
        partners->add_raw(encode_key<std::uint64_t>(key, position), value.view());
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
    // With checkpoints, the stages must not depend on what fits.
    if (join.is_left_small || join.type == JoinType::outer || engine_.journal != nullptr)
      store(open(context, node.inputs[0]), 0);
    store(open(context, node.inputs[1]), 1);
    if (stored_[0]) return;
    left_ = open(context, node.inputs[0]);
    index_bytes_ = JoinIndex::bytes_for(stored_[1]->own(Order::any));
    if (!can_be_copied(*stored_[1]) ||
        (left_->memory_held() > 0 && memory_held() > engine_.pool.share(shares::join_index)))
      store(std::move(left_), 0);
  }

  void run(Observer& observer, VisitBatch visit) override {
    MatchWriter matches(join_.type, layouts_[0].ids(), layouts_[1], outputs_, visit);
    if (left_) {
      const JoinIndex index(stored_[1]->own(Order::any));
      const Phase phase(engine_.report, "join");
      return left_->run(observer, [&](const Batch& batch) {
        probe(index, batch, *join_keys(batch, join_.keys[0], keys_for_null[0]), matches);
      });
    }
    std::uint32_t next_segment = 0;
    ForwardingObserver forwarding(observer,
                                  [&](std::uint32_t segment) { next_segment = segment + 1; });
    match(0, *stored_[1], takes_partners(join_.type), forwarding, matches);
    if (join_.type == JoinType::outer) add_right_rows_alone(observer, next_segment, visit);
  }

  TableFiles* files() const override { return left_ ? left_->files() : nullptr; }

  std::size_t memory_held() const override {
    return left_ ? index_bytes_ + left_->memory_held() : engine_.pool.share(shares::join_index);
  }

 private:
  RowLayout layout_of(const PlanNode& node, std::size_t side) const {
    ColumnIds ids;
    std::ranges::set_intersection(node.outputs, node.inputs[side].outputs, std::back_inserter(ids));
    return {context_.plan.columns, ids};
  }

  // If the left side is much the smaller, only the right's rows that have a partner are kept.
  void store(OperatorPtr input, std::size_t side) {
    const bool keeps_all = join_.type == JoinType::outer || side == 0;
    std::optional<JoinIndex> wanted;
    if (!keeps_all && join_.is_left_small && input->memory_held() == 0 &&
        JoinIndex::fits(stored_[0]->own(Order::any)))
      wanted.emplace(stored_[0]->own(Order::any));
    const auto add = [&](const Batch& batch, LocalPairs& out) {
      const ColumnPtr keys = join_keys(batch, join_.keys.at(side), keys_for_null.at(side));
      std::vector<std::uint32_t> rows = all_rows(batch.rows);
      std::erase_if(rows, [&](std::uint32_t row) {
        const std::string_view key = keys->texts()[row];
        return !keeps_all && (key == keys_for_null[1] ||
                              (wanted && !wanted->find(key, wanted->start(key),
                                                       [](std::string_view) { return false; })));
      });
      visit_rows(batch, rows, layouts_.at(side).ids(), [&](const Batch& kept) {
        const ColumnPtr values = layouts_.at(side).encode(kept);
        for (std::size_t i = 0; i < rows.size(); ++i)
          out.add_raw(keys->texts()[rows[i]], values->texts()[i]);
      });
    };
    stored_.at(side) = collect(context_, std::move(input), {add});
  }

  // Each rank would otherwise take in more than a few times its share of the input.
  bool can_be_copied(Pairs& side) const {
    const std::uint64_t bytes = engine_.comm.sum(side.own(Order::any).bytes());
    return (bytes < 64 * mib || bytes < 4 * (join_.bytes_of_input / engine_.comm.ranks())) &&
           JoinIndex::fits(side.own(Order::any));
  }

  void match(std::size_t side, Pairs& others, bool needs_partners, Observer& observer,
             MatchWriter& matches) {
    const std::shared_ptr<Pairs>& rows = stored_.at(side);
    if (can_be_copied(others)) {
      const JoinIndex index(others.own(Order::any));
      const Phase phase(engine_.report, "join");
      return read_stored(rows, layouts_.at(side), join_.encoded_key)
          ->run(observer, [&](const Batch& batch) {
            probe(index, batch, *batch.columns[join_.encoded_key], matches);
          });
    }
    const auto by_position = [&] {
      if (needs_partners) return partners_by_position(rows, others);
      Pairs keys = different_keys_of(others);
      return partners_by_position(rows, keys);
    };
    std::optional<PlacedValues> placed;
    {
      Pairs partners = by_position();
      placed.emplace(rows->own(Order::any).segment_sizes(), partners);
    }
    const Phase phase(engine_.report, "join");
    ForwardingObserver follower(observer,
                                [&](std::uint32_t segment) { placed->start_segment(segment); });
    read_stored(rows, layouts_.at(side))->run(follower, [&](const Batch& batch) {
      matches.add(batch, [&](std::uint32_t /*row*/, auto take) {
        placed->next([&](std::uint64_t, std::string_view value) {
          take(value.substr(partner_number_bytes));
        });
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
    MatchWriter matches(JoinType::anti, layouts_[1].ids(), layouts_[0], outputs_, visit);
    match(1, *stored_[0], false, later, matches);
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
