// The final phase of an aggregation: merges each group's sorted partial results.

#include "rankfold/table/operators/aggregate/group_merger.h"

#include <cmath>

namespace rankfold::detail {
namespace {

Decimal exact_sum_of(const DecimalSum& sum) {
  if (const auto exact = sum.exactly()) return *exact;
  // More integers than there can be would be needed to reach that.
  constexpr double beyond_integers = 1e57;
  const double nearest = sum.divided_by(1);
  if (std::abs(nearest) < beyond_integers && sum.is_whole())
    throw Error("a sum overflows: an integer may have 38 digits");
  return Decimal::of(nearest);
}

bool gives_doubles(Aggregate::Kind kind, const Type& type) {
  return type.id == TypeId::real && (kind == Aggregate::Kind::sum ||
                                     kind == Aggregate::Kind::mean || kind == Aggregate::Kind::sd);
}

}  // namespace

GroupMerger::GroupMerger(PlanContext& context, const AggregateNode& node, const GroupKeyCodec& keys,
                         const TotalsLayout& layout, VisitBatch visit)
    : columns_(context.plan.columns),
      node_(node),
      keys_(keys),
      layout_(layout),
      visit_(visit),
      most_rows_(rows_in_batch(node.keys.size() + node.calls.size())),
      totals_(context.engine.pool, layout, 1),
      terms_(layout.measures.size()),
      finder_(context.engine, context.engine.pool.share(shares::values_of_groups)),
      medians_(layout.medians) {}

void GroupMerger::start_group(std::string_view key) {
  end_group();
  key_.clear();
  key_.append(key);
  has_group_ = true;
}

void GroupMerger::add(const EncodedPair& record) {
  const std::string_view key = record.key.substr(0, record.key.size() - keys_.suffix_bytes());
  if (!has_group_ || key != key_.view()) start_group(key);
  const std::size_t median =
      layout_.medians == 0 ? 0 : __builtin_bswap32(load<std::uint32_t>(key.data() + key.size()));
  if (median == 0) return totals_.add_encoded(record.value.data(), 0, terms_);
  if (median != open_median_) end_median();
  open_median_ = median;
  const char* at = record.value.data();
  *at == 0 ? finder_.add_doubles(record.value.substr(1))
           : finder_.add(take_encoded_number(at).exact);
}

void GroupMerger::end_median() {
  if (open_median_ > 0) medians_[std::exchange(open_median_, 0) - 1] = finder_.take();
}

std::optional<double> GroupMerger::real_result_of(std::size_t call) const {
  using enum Aggregate::Kind;
  const Aggregate::Kind kind = node_.calls[call].kind;
  const TotalsLayout::Measure& measure = layout_.measures[layout_.sources[call]];
  const std::uint64_t terms = terms_[layout_.sources[call]];
  if (terms < (kind == sd ? 2 : 1)) return std::nullopt;
  const auto& total = totals_.at<DecimalSum>(0, measure.sum);
  return kind == sd ? total.standard_deviation(totals_.at<DecimalSum>(0, measure.squares), terms)
                    : total.divided_by(kind == mean ? terms : 1);
}

std::optional<Decimal> GroupMerger::exact_result_of(std::size_t call) const {
  using enum Aggregate::Kind;
  const Aggregate::Kind kind = node_.calls[call].kind;
  const std::size_t source = layout_.sources[call];
  if (kind == count || kind == distinct) return Decimal{totals_.counter(0, source)};
  const TotalsLayout::Measure& measure = layout_.measures[source];
  if (kind == median) return medians_[measure.median];
  if (kind == sum)
    return terms_[source] == 0
               ? std::nullopt
               : std::optional(exact_sum_of(totals_.at<DecimalSum>(0, measure.sum)));
  if (kind == mean || kind == sd) {  // of intervals, to the microsecond
    const auto seconds = real_result_of(call);
    return seconds ? std::optional(Decimal{static_cast<Int128>(std::round(*seconds * 1e6)), 6})
                   : std::nullopt;
  }
  const auto& both = totals_.at<Extremes>(0, measure.extremes);
  if (!both.is_set) return std::nullopt;
  return kind == min ? Decimal{both.least, both.scale_of_least}
                     : Decimal{both.greatest, both.scale_of_greatest};
}

void GroupMerger::end_group() {
  if (!std::exchange(has_group_, false)) return;
  end_median();
  const std::size_t row = held_keys_.size();
  for (std::size_t i = 0; row == 0 && i < node_.calls.size(); ++i) {
    const bool is_real = gives_doubles(node_.calls[i].kind, columns_[node_.calls[i].output].type);
    real_results_.push_back(is_real ? std::make_shared<Column>(Physical::float64, most_rows_)
                                    : nullptr);
    exact_results_.emplace_back(is_real ? 0 : most_rows_);
  }
  for (std::size_t i = 0; i < node_.calls.size(); ++i) {
    if (Column* const reals = real_results_[i].get()) {
      const auto result = real_result_of(i);
      reals->values<double>()[row] = result.value_or(0);
      if (!result) reals->set_null(row);
    } else {
      const auto result = exact_result_of(i);
      result ? exact_results_[i].add(*result) : exact_results_[i].add_null();
    }
  }
  held_keys_.add(key_.view());
  totals_.clear(1);
  std::ranges::fill(terms_, 0);
  std::ranges::fill(medians_, std::nullopt);
  if (held_keys_.is_full(most_rows_)) flush();
}

void GroupMerger::flush() {
  Batch batch{held_keys_.size(), std::vector<ColumnPtr>(columns_.size())};
  if (batch.rows == 0) return;
  const std::vector<ColumnPtr> keys = keys_.decode(held_keys_.take(), keys_.hash_bytes());
  for (std::size_t i = 0; i < keys.size(); ++i) batch.columns[node_.keys[i].output] = keys[i];
  for (std::size_t i = 0; i < node_.calls.size(); ++i) {
    const std::shared_ptr<Column> results =
        real_results_[i] ? real_results_[i] : exact_results_[i].finish();
    results->truncate(batch.rows);
    batch.columns[node_.calls[i].output] = results;
  }
  real_results_.clear();
  exact_results_.clear();
  visit_(batch);
}

void GroupMerger::finish() {
  end_group();
  flush();
}

}  // namespace rankfold::detail
