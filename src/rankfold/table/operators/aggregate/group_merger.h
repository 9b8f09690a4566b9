#pragma once

#include <variant>

#include "rankfold/table/operators/aggregate/group_keys.h"
#include "rankfold/table/operators/aggregate/quantiles.h"
#include "rankfold/table/operators/aggregate/totals.h"
#include "rankfold/table/operators/stored_rows.h"

namespace rankfold::detail {

// Adds up the sorted records of one group after another, and makes batches of the results.
class GroupMerger : Immovable {
 public:
  GroupMerger(PlanContext& context, const AggregateNode& node, const GroupKeyCodec& keys,
              const TotalsLayout& layout, VisitBatch visit);

  void add(const EncodedPair& record);
  void start_group(std::string_view key);
  void finish();

 private:
  void end_part();
  void end_group();
  std::optional<double> real_result_of(std::size_t call) const;
  std::optional<Decimal> exact_result_of(std::size_t call) const;
  std::string_view bytes_result_of(std::size_t call) const;  // without an address for null
  void flush();

  const Schema& columns_;
  const AggregateNode& node_;
  const GroupKeyCodec& keys_;
  const TotalsLayout& layout_;
  VisitBatch visit_;
  std::size_t most_rows_;
  std::size_t most_list_bytes_;

  bool has_group_ = false;
  Bytes key_;
  Totals totals_;
  std::vector<std::uint64_t> terms_;
  QuantileCalls quantile_calls_;
  QuantileFinder finder_;  // for one part after another
  std::size_t open_part_ = 0;
  std::vector<std::optional<Decimal>> quantiles_;  // by call
  std::vector<Bytes> lists_;

  HeldStrings held_keys_;
  std::size_t held_bytes_ = 0;
  std::vector<std::variant<NumberBuilder, TextBuilder, std::shared_ptr<Column>>> results_;
};

}  // namespace rankfold::detail
