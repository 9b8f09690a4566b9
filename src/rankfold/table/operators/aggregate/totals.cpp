// The loops that add a column to its groups' accumulators, and the encoding of those.

#include "rankfold/table/operators/aggregate/totals.h"

#include <algorithm>
#include <map>

#include "rankfold/columns/integer_loops.h"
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

TotalsLayout::TotalsLayout(const AggregateNode& node, const Schema& columns) {
  using enum AggregateNode::AggregateCall::Kind;
  for (const auto& call : node.calls) {
    if (call.kind == distinct) distinct_inputs.push_back(call.input.value());
    if (call.kind == count && call.input) counted_inputs.push_back(*call.input);
  }
  bytes = counters() * sizeof(std::uint64_t);
  const auto place = [this](std::size_t& offset, std::size_t size) {
    if (offset != none) return;
    offset = (bytes + alignof(Int128) - 1) / alignof(Int128) * alignof(Int128);
    bytes = offset + size;
  };
  std::map<ColumnId, std::size_t> by_input;
  const auto measure_for = [&](ColumnId input, AggregateNode::AggregateCall::Kind kind) {
    const std::size_t number = by_input.try_emplace(input, measures.size()).first->second;
    Measure& measure =
        number < measures.size() ? measures[number] : measures.emplace_back(Measure{input});
    if (kind == sum || kind == mean || kind == sd || kind == variance)
      place(measure.sum, sizeof(DecimalSum));
    if (kind == sd || kind == variance) place(measure.squares, sizeof(DecimalSum));
    if (kind == min || kind == max) place(measure.extremes, sizeof(Extremes));
    if ((kind == quantile || kind == discrete_quantile) && measure.median == none)
      measure.median = medians++;
    return number;
  };
  std::array<std::size_t, 2> last_counter{0, distinct_inputs.size()};
  for (const auto& call : node.calls) {
    if (call.kind == count || call.kind == distinct) {
      sources.push_back(call.input ? ++last_counter.at(call.kind == count ? 1 : 0) : 0);
    } else if (call.kind == list) {
      sources.push_back(listed_inputs.size());
      listed_inputs.push_back(call.input.value());
    } else if (columns[call.input.value()].holds_bytes()) {
      sources.push_back(bytes_extremes.size());
      place(bytes_extremes
                .emplace_back(BytesExtreme{call.input.value(), call.kind == min ? -1 : 1, none})
                .offset,
            sizeof(HeldBytes));
    } else if (call.kind == correlation) {
      const std::array factors{measure_for(call.input.value(), sd),
                               measure_for(call.second.value(), sd)};
      sources.push_back(measures.size());
      place(measures.emplace_back(Measure{.input = call.input.value(), .factors = factors}).squares,
            sizeof(DecimalSum));
    } else {
      sources.push_back(measure_for(call.input.value(), call.kind));
    }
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
  for (const auto& extreme : layout_.bytes_extremes) {
    for (std::size_t group = 0; group < groups; ++group)
      delete[] at<HeldBytes>(group, extreme.offset).data;
  }
  std::memset(memory_.data(), 0, groups * layout_.bytes);
  on_heap_ = held_bytes_ = 0;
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

// Plain integers are quicker to add than decimals, so each group's are added up first.
bool Totals::sum_few_groups(const TotalsLayout::Measure& measure, const Column& values,
                            std::size_t first, Groups groups) {
  constexpr std::size_t most_groups = 128;
  if (values.physical != Physical::int64 || values.has_nulls() || groups.size() < 4 * most_groups)
    return false;
  const std::size_t count = greatest_index(groups) + 1;
  if (count > most_groups) return false;
  std::array<std::int64_t, most_groups> sums{};
  std::array<std::uint32_t, most_groups> terms{};
  const std::int64_t* value = values.integers().data() + first;
  for (const std::uint32_t group : groups) {
    if (__builtin_add_overflow(sums[group], *value++, &sums[group])) return false;
    ++terms[group];
  }
  for (std::size_t group = 0; group < count; ++group) {
    if (terms[group] == 0) continue;
    auto& total = at<DecimalSum>(group, measure.sum);
    total.terms += terms[group];
    if (total.add({sums[group], values.scale})) ++on_heap_;
  }
  return true;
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
  if (measure.sum != TotalsLayout::none && !sum_few_groups(measure, values, first, groups)) {
    for_each_row(measure.sum, [this](char* total, const Decimal& value) {
      auto& sum = *reinterpret_cast<DecimalSum*>(total);
      ++sum.terms;
      if (sum.add(value)) ++on_heap_;
    });
  }
  if (measure.squares != TotalsLayout::none) {
    for_each_row(measure.squares, [this](char* total, const Decimal& value) {
      if (reinterpret_cast<DecimalSum*>(total)->add_product(value, value)) ++on_heap_;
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

void Totals::count_values(Groups groups, std::size_t number, const Column& values,
                          std::size_t first) {
  for (std::size_t i = 0; i < groups.size(); ++i)
    counter(groups[i], number) += values.is_null(first + i) ? 0U : 1U;
}

void Totals::add_products(const TotalsLayout::Measure& measure, const Column& x, const Column& y,
                          std::size_t first, Groups groups) {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (x.is_null(first + i)) continue;
    if (at<DecimalSum>(groups[i], measure.squares)
            .add_product(x.decimal_at(first + i), y.decimal_at(first + i)))
      ++on_heap_;
  }
}

void Totals::add(const TotalsLayout::BytesExtreme& extreme, std::string_view bytes,
                 std::size_t group) {
  constexpr std::size_t step = 32;  // so that one of about the same size needs no new allocation
  auto& held = at<HeldBytes>(group, extreme.offset);
  if (held.data != nullptr && (extreme.sign < 0 ? bytes >= held.view() : bytes <= held.view()))
    return;
  if (bytes.size() >= held.capacity) {
    const auto capacity = narrow<std::uint32_t>((bytes.size() / step + 1) * step);
    held_bytes_ += capacity - held.capacity + (held.data == nullptr ? 16 : 0);
    delete[] std::exchange(held.data, new char[capacity]);
    held.capacity = capacity;
  }
  held.size = static_cast<std::uint32_t>(bytes.copy(held.data, bytes.size()));
}

void Totals::add(const TotalsLayout::BytesExtreme& extreme, const Column& texts, std::size_t first,
                 Groups groups) {
  for (const std::uint32_t group : groups)
    __builtin_prefetch(at<HeldBytes>(group, extreme.offset).data);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!texts.is_null(first + i)) add(extreme, texts.texts()[first + i], groups[i]);
  }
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
  for (std::size_t number = 0; number < layout_.counters(); ++number)
    out.append_varint(counter(group, number));
  for (const auto& extreme : layout_.bytes_extremes) {
    const auto& held = at<HeldBytes>(group, extreme.offset);
    out.append_varint(held.data != nullptr ? held.size + 1 : 0);
    out.append(held.view());
  }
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
  for (std::size_t number = 0; number < layout_.counters(); ++number)
    counter(group, number) += get_varint(bytes);
  for (const auto& extreme : layout_.bytes_extremes) {
    if (*bytes == null_tag)
      ++bytes;
    else
      add(extreme, take_encoded_bytes(bytes), group);
  }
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
