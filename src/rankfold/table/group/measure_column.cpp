#include "rankfold/table/group/measure_column.h"

#include <numeric>

namespace rankfold::detail {

std::size_t MeasureColumn::bytes_of_group() const {
  return (measure_.has_sum ? sizeof(DecimalSum) : 0) +
         (measure_.has_squares ? sizeof(DecimalSum) : 0) +
         (measure_.has_extremes ? sizeof(Extremes) : 0) +
         (measure_.has_values ? sizeof(std::uint32_t) : 0);
}

Extreme MeasureColumn::unusual_value_in(const Row& row) const {
  const std::string_view text = row.text(measure_.field);
  if (const auto key = key_if_number(row, measure_.field)) return {*key, Extreme::number};
  if (is_missing(text)) return {};
  if (!measure_.takes_times() || std::ranges::none_of(text, is_digit))
    return {row.number(measure_.field).key(), Extreme::number};
  const Time time = row.time(measure_.field);
  const bool is_date = text.find(':') == npos && time.seconds % 86400 == 0;
  return {{static_cast<double>(time.seconds), 0},
          time.absolute ? Extreme::utc_time : (is_date ? Extreme::date : Extreme::local_time)};
}

void MeasureColumn::grow(Pool& pool, std::size_t groups) {
  if (measure_.has_sum) sums_.grow(pool, groups);
  if (measure_.has_squares) squares_.grow(pool, groups);
  if (measure_.has_extremes) extremes_.grow(pool, groups);
}

void MeasureColumn::add_batch(std::span<const std::uint32_t> groups) {
  constexpr std::size_t ahead = 24;
  for (std::size_t i = 0; measure_.has_sum && i < groups.size(); ++i) {
    __builtin_prefetch(&sums_[groups[std::min(i + ahead, groups.size() - 1)]]);
    if (!cells_[i].is_there) continue;
    DecimalSum& sum = sums_[groups[i]];
    ++sum.terms;
    if (sum.add(cells_[i].decimal)) ++on_heap_;
  }
  for (std::size_t i = 0; measure_.has_squares && i < groups.size(); ++i) {
    if (cells_[i].is_there && squares_[groups[i]].add_square_of(cells_[i].decimal)) ++on_heap_;
  }
  for (std::size_t i = 0; measure_.has_extremes && i < groups.size(); ++i)
    extremes_[groups[i]].add(cells_[i].value);
  for (std::size_t i = 0; measure_.has_values && i < groups.size(); ++i) {
    const auto [key, kind] = cells_[i].value;
    if (kind == Extreme::none) continue;
    key.second == 0 ? values_.push_back({key.first, groups[i]})
                    : wide_values_.push_back({groups[i], key});
  }
}

void MeasureColumn::order_values(std::size_t groups) {
  if (!measure_.has_values) return;
  ends_.assign(groups, 0);
  for (const Value& value : values_) ++ends_[value.group];
  std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
  ordered_.resize(values_.size());
  for (const Value& value : values_) ordered_[ends_[value.group]++] = value.real;
  std::ranges::sort(wide_values_);
}

void MeasureColumn::encode_totals(std::uint32_t group, Bytes& out) const {
  if (measure_.has_sum) {
    out.append_varint(sums_[group].terms);
    sums_[group].encode(out);
  }
  if (measure_.has_squares) squares_[group].encode(out);
  if (!measure_.has_extremes) return;
  for (const Extreme& one : {extremes_[group].least, extremes_[group].greatest}) {
    out.append_fixed(one.kind);
    out.append_fixed(one.value.first);
    out.append_varint(static_cast<std::uint64_t>(one.value.second));
  }
}

void MeasureColumn::encode_values(std::uint32_t group,
                                  FunctionRef<void(std::size_t, std::string_view)> visit) const {
  constexpr std::size_t most_at_once = 4096;
  if (!measure_.has_values) return;
  for (std::size_t at = group == 0 ? 0 : ends_[group - 1]; at < ends_[group]; at += most_at_once) {
    const std::size_t count = std::min(most_at_once, ends_[group] - at);
    visit(count, bytes_of(&ordered_[at], count));
  }
  auto wide =
      std::ranges::lower_bound(wide_values_, group, {}, [](const auto& one) { return one.first; });
  for (; wide != wide_values_.end() && wide->first == group; ++wide)
    visit(0, bytes_of(&wide->second));
}

void MeasureColumn::clear(std::size_t groups) {
  sums_.clear(groups);
  squares_.clear(groups);
  extremes_.clear(groups);
  on_heap_ = 0;
  values_.clear();
  wide_values_.clear();
}

}  // namespace rankfold::detail
