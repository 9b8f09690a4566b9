#pragma once

#include <optional>
#include <set>

#include "rankfold/columns/decimal.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/engine/sort/sorter.h"
#include "rankfold/table/operators/aggregate/group_keys.h"
#include "rankfold/table/operators/aggregate/totals.h"

namespace rankfold::detail {

// Where a quantile lies among so many values: at one of them from 0, or a share of the way to the
// next.
struct QuantilePlace {
  QuantilePlace(const AggregateNode::AggregateCall& call, std::uint64_t count);
  std::uint64_t index;
  Decimal share;
};

// Finds the quantiles of one group's numbers. Those that do not fit in `memory` are sorted through
// scratch space. It takes records of three kinds:
//
// | First byte   | Then                                                                        |
// |--------------|-----------------------------------------------------------------------------|
// | 0            | some doubles                                                                |
// | `chosen_tag` | the count of all values and the index of one, as varints, and that one      |
// | another      | the rest of one encoded number                                              |
class QuantileFinder {
 public:
  QuantileFinder(Engine& engine, std::size_t memory)
      : engine_(engine), memory_(memory), lease_(engine.pool) {}

  // The double whose shortest decimal form is the number, if it is quick to find. Those are quicker
  // to hold and to order.
  static std::optional<double> as_double(const Decimal& number) {
    constexpr Int128 round_trips_below = 1'000'000'000'000'000;
    if (number.digits >= round_trips_below || number.digits <= -round_trips_below ||
        static_cast<std::uint32_t>(number.scale) >= powers_of_ten.size())
      return std::nullopt;
    return static_cast<double>(static_cast<std::int64_t>(number.digits)) /
           static_cast<double>(powers_of_ten[static_cast<std::size_t>(number.scale)]);
  }

  static constexpr char chosen_tag = 13;

  void add_record(std::string_view record);
  // A result for each call, unless there is no number. It is then empty again.
  std::vector<Decimal> take(std::span<const AggregateNode::AggregateCall* const> calls,
                            const Schema& columns);

 private:
  void add_doubles(std::string_view doubles);
  void add(const Decimal& number);
  void start_sorting();
  void choose(const std::set<std::uint64_t>& indices);

  Engine& engine_;
  std::size_t memory_;
  Lease lease_;
  std::vector<double> held_;
  std::unique_ptr<Sorter> sorter_;
  std::uint64_t sorted_ = 0;
  std::uint64_t count_ = 0;  // where another rank has chosen
  std::vector<std::pair<std::uint64_t, Decimal>> chosen_;
  Bytes key_;
};

// For each part with quantiles, from 1, its calls.
using QuantileCalls = std::vector<std::vector<const AggregateNode::AggregateCall*>>;
QuantileCalls quantile_calls(const AggregateNode& node, const TotalsLayout& layout);

// Collective. A group with more values than one rank should get has them sorted across all ranks,
// and replaced by the few that its quantiles need. Null if there is none; else `records` are used
// up.
std::unique_ptr<LocalPairs> with_large_groups_reduced(LocalPairs& records,
                                                      const GroupKeyCodec& keys,
                                                      const QuantileCalls& calls);

}  // namespace rankfold::detail
