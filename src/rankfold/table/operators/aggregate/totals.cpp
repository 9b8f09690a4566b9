// The loops that add a column to its groups' accumulators, and the encoding of those.

#include "rankfold/table/operators/aggregate/totals.h"

#include <algorithm>
#include <map>

#include "rankfold/columns/row_codec.h"

namespace rankfold::detail {

// A value that is as good at the scale of the others takes theirs, so that the quick way stays
// open.
void Extremes::add_at_other_scale(const Decimal& value) {
  const bool was_set = std::exchange(is_set, true);
  if (!was_set || compare(value, {least, scale_of_least}) < 0)
    std::tie(least, scale_of_least) = std::pair(value.digits, value.scale);
  if (!was_set || compare(value, {greatest, scale_of_greatest}) > 0)
    std::tie(greatest, scale_of_greatest) = std::pair(value.digits, value.scale);
  if (!value.is_finite()) return;
  const auto low = Decimal{least, scale_of_least}.at_scale(value.scale);
  const auto high = Decimal{greatest, scale_of_greatest}.at_scale(value.scale);
  if (low && high && count_digits(std::max(*high, -*low)) <= most_decimal_digits)
    *this = {*low, *high, value.scale, value.scale, true};
}

TotalsLayout::TotalsLayout(const AggregateNode& node) {
  using enum Aggregate::Kind;
  for (const auto& call : node.calls) {
    if (call.kind == distinct) distinct_inputs.push_back(call.input.value());
  }
  bytes = (distinct_inputs.size() + 1) * sizeof(std::uint64_t);
  const auto place = [this](std::size_t& offset, std::size_t size) {
    if (offset != none) return;
    offset = (bytes + alignof(Int128) - 1) / alignof(Int128) * alignof(Int128);
    bytes = offset + size;
  };
  std::map<ColumnId, std::size_t> by_input;
  for (std::size_t counters = 0; const auto& [kind, input, output] : node.calls) {
    if (kind == count || kind == distinct) {
      sources.push_back(kind == count ? 0 : ++counters);
      continue;
    }
    sources.push_back(by_input.try_emplace(input.value(), measures.size()).first->second);
    if (sources.back() == measures.size()) measures.push_back({input.value()});
    Measure& measure = measures[sources.back()];
    if (kind == sum || kind == mean || kind == sd) place(measure.sum, sizeof(DecimalSum));
    if (kind == sd) place(measure.squares, sizeof(DecimalSum));
    if (kind == min || kind == max) place(measure.extremes, sizeof(Extremes));
    if (kind == median && measure.median == none) measure.median = medians++;
  }
}

void Totals::grow(std::size_t groups) {
  Array<char> larger(pool_, groups * layout_.bytes);
  std::memcpy(larger.data(), memory_.data(), memory_.size());
  memory_ = std::move(larger);
}

void Totals::clear(std::size_t groups) {
  for (std::size_t group = 0; on_heap_ > 0 && group < groups; ++group) {
    for (const auto& measure : layout_.measures) {
      for (const std::size_t offset : {measure.sum, measure.squares}) {
        if (offset != TotalsLayout::none) std::destroy_at(&at<DecimalSum>(group, offset));
      }
    }
  }
  std::memset(memory_.data(), 0, groups * layout_.bytes);
  on_heap_ = 0;
}

void Totals::count(Groups groups, std::size_t number) {
  constexpr std::size_t ahead = 24;
  char* const counters = reinterpret_cast<char*>(&counter(0, number));
  const std::size_t step = layout_.bytes;
  const bool is_large = memory_.size() > 512 * kib;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (is_large) {
      const char* const later = counters + step * groups[std::min(i + ahead, groups.size() - 1)];
      __builtin_prefetch(later);
      __builtin_prefetch(later + step - 1);
    }
    ++*reinterpret_cast<std::uint64_t*>(counters + step * groups[i]);
  }
}

template <class ValueAt>
[[gnu::always_inline]] inline void Totals::add_each(const TotalsLayout::Measure& measure,
                                                    const Column& values, std::size_t first,
                                                    Groups groups, ValueAt value_at) {
  const bool has_nulls = values.has_nulls();
  const std::size_t step = layout_.bytes;
  const auto for_each_row = [&](std::size_t offset, auto add_to) {
    char* const start = memory_.data() + offset;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!has_nulls || !values.is_null(first + i))
        add_to(start + step * groups[i], value_at(first + i));
    }
  };
  if (measure.sum != TotalsLayout::none) {
    for_each_row(measure.sum, [this](char* total, const Decimal& value) {
      auto& sum = *reinterpret_cast<DecimalSum*>(total);
      ++sum.terms;
      if (sum.add(value)) ++on_heap_;
    });
  }
  if (measure.squares != TotalsLayout::none) {
    for_each_row(measure.squares, [this](char* total, const Decimal& value) {
      if (reinterpret_cast<DecimalSum*>(total)->add_square_of(value)) ++on_heap_;
    });
  }
  if (measure.extremes != TotalsLayout::none)
    for_each_row(measure.extremes, [](char* total, const Decimal& value) {
      reinterpret_cast<Extremes*>(total)->add(value);
    });
}

[[gnu::flatten]] void Totals::add(const TotalsLayout::Measure& measure, const Column& values,
                                  std::size_t first, Groups groups) {
  if (values.physical != Physical::int64)
    return add_each(
        measure, values, first, groups,
        [decimals = values.values<Decimal>().data()](std::size_t row) { return decimals[row]; });
  add_each(measure, values, first, groups,
           [digits = values.integers().data(), scale = values.scale](std::size_t row) {
             return Decimal{digits[row], scale};
           });
}

void Totals::add_to_one(const TotalsLayout::Measure& measure, const Column& values,
                        std::size_t group) {
  if (values.physical != Physical::int64 || values.has_nulls() ||
      measure.squares != TotalsLayout::none)
    return add(measure, values, 0, std::vector(values.size(), static_cast<std::uint32_t>(group)));
  Int128 sum = 0;
  std::int64_t least = INT64_MAX;
  std::int64_t greatest = INT64_MIN;
  for (const std::int64_t digits : values.integers()) {
    sum += digits;
    least = std::min(least, digits);
    greatest = std::max(greatest, digits);
  }
  if (measure.sum != TotalsLayout::none) {
    auto& total = at<DecimalSum>(group, measure.sum);
    total.terms += static_cast<std::uint32_t>(values.size());
    if (total.add({sum, values.scale})) ++on_heap_;
  }
  if (measure.extremes == TotalsLayout::none) return;
  for (const std::int64_t digits : {least, greatest})
    at<Extremes>(group, measure.extremes).add({digits, values.scale});
}

void Totals::encode(std::size_t group, Bytes& out) const {
  for (std::size_t number = 0; number <= layout_.distinct_inputs.size(); ++number)
    out.append_varint(counter(group, number));
  for (const auto& measure : layout_.measures) {
    if (measure.sum != TotalsLayout::none) {
      out.append_varint(at<DecimalSum>(group, measure.sum).terms);
      at<DecimalSum>(group, measure.sum).encode(out);
    }
    if (measure.squares != TotalsLayout::none) at<DecimalSum>(group, measure.squares).encode(out);
    if (measure.extremes == TotalsLayout::none) continue;
    const auto& both = at<Extremes>(group, measure.extremes);
    const bool differ =
        both.least != both.greatest || both.scale_of_least != both.scale_of_greatest;
    out.push_back(static_cast<char>(both.is_set ? (differ ? 2 : 1) : 0));
    if (both.is_set) append_encoded(out, {both.least, both.scale_of_least});
    if (differ) append_encoded(out, {both.greatest, both.scale_of_greatest});
  }
}

void Totals::add_encoded(const char* bytes, std::size_t group, std::span<std::uint64_t> terms) {
  for (std::size_t number = 0; number <= layout_.distinct_inputs.size(); ++number)
    counter(group, number) += get_varint(bytes);
  for (std::size_t i = 0; i < layout_.measures.size(); ++i) {
    const auto& measure = layout_.measures[i];
    if (measure.sum != TotalsLayout::none) terms[i] += get_varint(bytes);
    for (const std::size_t offset : {measure.sum, measure.squares}) {
      if (offset != TotalsLayout::none && at<DecimalSum>(group, offset).add_encoded(bytes))
        ++on_heap_;
    }
    if (measure.extremes == TotalsLayout::none) continue;
    for (char left = *bytes++; left > 0; --left)
      at<Extremes>(group, measure.extremes).add(take_encoded_number(bytes).exact);
  }
}

}  // namespace rankfold::detail
