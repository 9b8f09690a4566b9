// The final phase of an aggregation: merges each group's sorted partial results.

#include "rankfold/table/operators/aggregate/group_merger.h"

#include <cmath>

namespace rankfold::detail {
namespace {

using CallKind = AggregateNode::AggregateCall::Kind;

bool gives_doubles(CallKind kind, const Type& type) {
  return type.id == TypeId::real &&
         (kind == CallKind::sum || kind == CallKind::mean || kind == CallKind::sd ||
          kind == CallKind::variance || kind == CallKind::correlation);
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
      most_list_bytes_(context.engine.record_limit),
      totals_(context.engine.pool, layout, 1),
      terms_(layout.measures.size()),
      quantile_calls_(quantile_calls(node, layout)),
      finder_(context.engine, context.engine.pool.share(shares::values_of_groups)),
      quantiles_(node.calls.size()),
      lists_(layout.listed_inputs.size()) {}

void GroupMerger::start_group(std::string_view key) {
  end_group();
  key_.clear();
  key_.append(key);
  has_group_ = true;
}

void GroupMerger::add(const EncodedPair& record) {
  const std::string_view key = keys_.group_in(record.key);
  if (!has_group_ || key != key_.view()) start_group(key);
  const std::size_t part = keys_.part_in(record.key);
  if (part == 0) return totals_.add_encoded(record.value.data(), 0, terms_);
  if (part != open_part_) end_part();
  open_part_ = part;
  if (part <= layout_.medians) return finder_.add_record(record.value);
  Bytes& list = lists_[part - layout_.medians - 1];
  if (list.empty()) list.push_back(nested_tag);
  list.push_back(1);
  list.append(record.value);
  if (list.size() > most_list_bytes_)
    throw Error("one group's list or string_agg takes over " + show_size(most_list_bytes_) +
                ", which is a sixteenth of --memory");
}

void GroupMerger::end_part() {
  const std::size_t part = std::exchange(open_part_, 0);
  if (part == 0) return;
  if (part > layout_.medians) return lists_[part - layout_.medians - 1].push_back(0);
  const std::vector<Decimal> found = finder_.take(quantile_calls_[part], columns_);
  for (std::size_t i = 0; i < found.size(); ++i)
    quantiles_[static_cast<std::size_t>(quantile_calls_[part][i] - node_.calls.data())] = found[i];
}

std::optional<double> GroupMerger::real_result_of(std::size_t call) const {
  using enum AggregateNode::AggregateCall::Kind;
  const CallKind kind = node_.calls[call].kind;
  const TotalsLayout::Measure& measure = layout_.measures[layout_.sources[call]];
  const auto total_at = [this](std::size_t offset) { return &totals_.at<DecimalSum>(0, offset); };
  const std::uint64_t terms =
      terms_[measure.factors ? (*measure.factors)[0] : layout_.sources[call]];
  if (terms < (kind == sd || kind == variance ? 2 : 1)) return std::nullopt;
  if (const auto& factors = measure.factors) {
    const auto moments_of = [&](std::size_t side) {
      return DecimalSum::Moments{total_at(layout_.measures[side].sum),
                                 total_at(layout_.measures[side].squares)};
    };
    return DecimalSum::correlation(moments_of((*factors)[0]), moments_of((*factors)[1]),
                                   *total_at(measure.squares), terms);
  }
  const DecimalSum& total = *total_at(measure.sum);
  if (kind == variance) return total.variance(*total_at(measure.squares), terms);
  return kind == sd ? total.standard_deviation(*total_at(measure.squares), terms)
                    : total.divided_by(kind == mean ? terms : 1);
}

std::optional<Decimal> GroupMerger::exact_result_of(std::size_t call) const {
  using enum AggregateNode::AggregateCall::Kind;
  const CallKind kind = node_.calls[call].kind;
  const std::size_t source = layout_.sources[call];
  if (kind == count || kind == distinct) return Decimal{totals_.counter(0, source)};
  if (node_.calls[call].is_quantile()) return quantiles_[call];
  const TotalsLayout::Measure& measure = layout_.measures[source];
  if (kind == sum)
    return terms_[source] == 0
               ? std::nullopt
               : std::optional(totals_.at<DecimalSum>(0, measure.sum).exact_or_nearest());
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

std::string_view GroupMerger::bytes_result_of(std::size_t call) const {
  const std::size_t source = layout_.sources[call];
  if (node_.calls[call].kind != CallKind::list)
    return totals_.at<HeldBytes>(0, layout_.bytes_extremes[source].offset).view();
  return lists_[source].empty() ? std::string_view() : lists_[source].view();
}

void GroupMerger::end_group() {
  if (!std::exchange(has_group_, false)) return;
  end_part();
  const std::size_t row = held_keys_.size();
  for (std::size_t i = 0; row == 0 && i < node_.calls.size(); ++i) {
    const ColumnSpec& spec = columns_[node_.calls[i].output];
    if (spec.holds_bytes())
      results_.emplace_back(TextBuilder(most_rows_));
    else if (gives_doubles(node_.calls[i].kind, spec.type))
      results_.emplace_back(std::make_shared<Column>(Physical::float64, most_rows_));
    else
      results_.emplace_back(NumberBuilder(most_rows_));
  }
  for (std::size_t i = 0; i < node_.calls.size(); ++i) {
    if (auto* const numbers = std::get_if<NumberBuilder>(&results_[i])) {
      const auto result = exact_result_of(i);
      result ? numbers->add(*result) : numbers->add_null();
    } else if (auto* const texts = std::get_if<TextBuilder>(&results_[i])) {
      const std::string_view result = bytes_result_of(i);
      result.data() != nullptr ? texts->add_copy(result) : texts->add_null();
      held_bytes_ += result.size();
    } else {
      Column& reals = *std::get<std::shared_ptr<Column>>(results_[i]);
      const auto result = real_result_of(i);
      reals.values<double>()[row] = result.value_or(0);
      if (!result) reals.set_null(row);
    }
  }
  held_keys_.add(key_.view());
  totals_.clear(1);
  std::ranges::fill(terms_, 0);
  if (layout_.medians > 0) std::ranges::fill(quantiles_, std::nullopt);
  for (Bytes& list : lists_) list.clear();
  if (held_keys_.is_full(most_rows_) || held_bytes_ > 256 * kib) flush();
}

void GroupMerger::flush() {
  Batch batch{held_keys_.size(), std::vector<ColumnPtr>(columns_.size())};
  if (batch.rows == 0) return;
  const std::vector<ColumnPtr> keys = keys_.decode(held_keys_.take(), keys_.hash_bytes());
  for (std::size_t i = 0; i < keys.size(); ++i) batch.columns[node_.keys[i].output] = keys[i];
  for (std::size_t i = 0; i < node_.calls.size(); ++i) {
    const std::shared_ptr<Column> results = std::visit(
        [](auto& made) -> std::shared_ptr<Column> {
          if constexpr (requires { made.finish(); })
            return made.finish();
          else
            return made;
        },
        results_[i]);
    results->truncate(batch.rows);
    batch.columns[node_.calls[i].output] = results;
  }
  results_.clear();
  held_bytes_ = 0;
  visit_(batch);
}

void GroupMerger::finish() {
  end_group();
  flush();
}

}  // namespace rankfold::detail
