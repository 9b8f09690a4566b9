// The partial phase of a hash aggregation, on one rank. A full table is flushed to the sort, so
// memory is bounded but a group may have several partial results.

#include "rankfold/table/operators/aggregate/group_table.h"

#include <algorithm>
#include <numeric>

#include "rankfold/table/operators/aggregate/quantiles.h"
#include "rankfold/table/operators/operator.h"

namespace rankfold::detail {
namespace {

constexpr std::size_t bytes_of_median_value = 20;  // while they are put in order
constexpr std::size_t long_value_counts_as = 5;

std::size_t bytes_of_group(const TotalsLayout& layout) {
  return layout.bytes + layout.medians * sizeof(std::uint32_t);
}

}  // namespace

GroupTable::GroupTable(Engine& engine, const GroupKeyCodec& keys, const TotalsLayout& layout,
                       std::size_t memory)
    : keys_(keys),
      layout_(layout),
      memory_(memory),
      most_values_(std::min(engine.pool.share(shares::values_of_groups), 16 * mib) /
                   bytes_of_median_value),
      step_(std::bit_floor(std::clamp<std::size_t>(
          std::min(memory / 16 / bytes_of_group(layout), most_values_ / 8 / (layout.medians + 1)),
          1, most_rows))),
      values_memory_(engine.pool, layout.medians > 0 ? most_values_ * bytes_of_median_value : 0),
      table_(engine.pool, 0, 8 * step_),
      totals_(engine.pool, layout, 4 * step_) {
  values_.reserve(layout.medians > 0 ? most_values_ : 0);
}

[[gnu::flatten]] void GroupTable::find_groups(const Column& keys, std::size_t first,
                                              std::size_t count, std::uint32_t* groups) {
  const auto look_up = [&]() __attribute__((noinline)) {
    std::uint32_t* const found = std::exchange(groups, groups + waiting_.size());
    waiting_.look_up(table_, [&](std::size_t i, const PackedKey& key, auto& slot) {
      if (slot.key.empty()) [[unlikely]]
        table_.fill(slot, key, static_cast<std::uint32_t>(table_.size()));
      found[i] = slot.value;
    });
  };
  for (std::size_t row = first; row < first + count; ++row)
    waiting_.push(keys_.key_at(keys, row, key_), look_up);
  look_up();
}

std::uint32_t GroupTable::group_of(std::string_view key) {
  std::uint32_t group = 0;
  waiting_.push(key, [] {});
  waiting_.look_up(table_, [&](std::size_t /*position*/, const PackedKey& packed, auto& slot) {
    if (slot.key.empty()) table_.fill(slot, packed, static_cast<std::uint32_t>(table_.size()));
    group = slot.value;
  });
  return group;
}

ColumnPtr GroupTable::packed(std::span<const ColumnPtr> keys, std::size_t rows) const {
  return keys_.is_one_text() ? without_dictionary(keys[0]) : keys_.for_table(keys, rows);
}

void GroupTable::find_groups_directly(std::span<const ColumnPtr> keys, std::size_t first,
                                      std::size_t count) {
  std::array<std::uint32_t, most_rows> missed;
  std::size_t misses = 0;
  for (std::size_t i = 0; i < count; ++i) {
    groups_[i] = direct_.group_of(first + i);
    missed[misses] = static_cast<std::uint32_t>(first + i);
    misses += groups_[i] == DirectGroups::unknown ? 1U : 0U;
  }
  if (misses == 0) return;
  std::vector<ColumnPtr> some;
  for (const ColumnPtr& key : keys) some.push_back(take(key, {missed.data(), misses}));
  std::array<std::uint32_t, most_rows> found;
  find_groups(*packed(some, misses), 0, misses, found.data());
  for (std::size_t i = 0; i < misses; ++i)
    groups_[missed[i] - first] = direct_.group_of(missed[i]) = found[i];
}

void GroupTable::add_in_steps(std::span<const ColumnPtr> keys, std::size_t rows, LocalPairs& out,
                              AddRows add_rows) {
  const bool is_direct = rows_to_pass_ == 0 && direct_.start_batch(keys, rows);
  ColumnPtr of_table;
  for (std::size_t first = 0; first < rows; first += step_) {
    const std::size_t count = std::min(step_, rows - first);
    const Totals::Groups groups(groups_.data(), count);
    if (rows_to_pass_ > 0) {
      rows_to_pass_ -= std::min<std::uint64_t>(count, rows_to_pass_);
      std::iota(groups_.begin(), groups_.end(), first);
      std::vector<ColumnPtr> some;
      for (const ColumnPtr& key : keys) some.push_back(take(key, groups));
      std::iota(groups_.begin(), groups_.end(), 0);
      add_rows(first, groups);
      order_values(count);
      write_groups(some, groups, out);
      clear_totals(count);
      continue;
    }
    if (!is_direct && !of_table) of_table = packed(keys, rows);
    is_direct ? find_groups_directly(keys, first, count)
              : find_groups(*of_table, first, count, groups_.data());
    std::uint32_t changes = 1;
    for (std::size_t i = 1; i < count; ++i) changes += groups_[i] != groups_[i - 1] ? 1U : 0U;
    runs_added_ += changes;
    add_rows(first, groups);
    rows_added_ += count;
    make_room(out);
  }
}

void GroupTable::add(std::span<const ColumnPtr> keys, const Batch& batch, LocalPairs& out) {
  std::vector<ColumnPtr> measures;
  for (const auto& measure : layout_.measures)
    measures.push_back(
        measure.factors ? nullptr : to_exact(without_dictionary(batch.columns[measure.input])));
  std::vector<ColumnPtr> texts;
  for (const auto& extreme : layout_.bytes_extremes)
    texts.push_back(without_dictionary(batch.columns[extreme.input]));

  const auto add_rows = [&](std::size_t first, Totals::Groups groups) {
    totals_.count(groups, 0);
    for (std::size_t number = layout_.distinct_inputs.size();
         const ColumnId input : layout_.counted_inputs)
      totals_.count_values(groups, ++number, *batch.columns[input], first);
    for (std::size_t i = 0; i < measures.size(); ++i) {
      const TotalsLayout::Measure& measure = layout_.measures[i];
      if (const auto& factors = measure.factors)
        totals_.add_products(measure, *measures[(*factors)[0]], *measures[(*factors)[1]], first,
                             groups);
      else
        totals_.add(measure, *measures[i], first, groups);
      if (measure.median != TotalsLayout::none) keep_values(measure, *measures[i], first, groups);
    }
    for (std::size_t i = 0; i < texts.size(); ++i)
      totals_.add(layout_.bytes_extremes[i], *texts[i], first, groups);
  };
  if (!keys.empty() || layout_.medians > 0 || !texts.empty() || !layout_.counted_inputs.empty() ||
      std::ranges::count(measures, nullptr) > 0)
    return add_in_steps(keys, batch.rows, out, add_rows);
  totals_.counter(group_of(""), 0) += batch.rows;
  for (std::size_t i = 0; i < measures.size(); ++i)
    totals_.add_to_one(layout_.measures[i], *measures[i], 0);
  rows_added_ += batch.rows;
  make_room(out);
}

void GroupTable::count(std::span<const ColumnPtr> keys, std::span<const std::uint32_t> counters,
                       LocalPairs& out) {
  add_in_steps(keys, counters.size(), out, [&](std::size_t first, Totals::Groups groups) {
    for (std::size_t i = 0; i < groups.size(); ++i)
      ++totals_.counter(groups[i], counters[first + i]);
  });
}

void GroupTable::keep_values(const TotalsLayout::Measure& measure, const Column& values,
                             std::size_t first, Totals::Groups groups) {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (values.is_null(first + i)) continue;
    const auto owner = static_cast<std::uint32_t>(groups[i] * layout_.medians + measure.median);
    const Decimal value = values.decimal_at(first + i);
    auto real = QuantileFinder::as_double(value);
    if (!real && value.is_finite() && compare(Decimal::of(value.to_double()), value) == 0)
      real = value.to_double();
    real ? values_.push_back({*real, owner}) : long_values_.push_back({owner, value});
  }
}

void GroupTable::make_room(LocalPairs& out) {
  constexpr std::size_t groups_before_judging = 1 << 17;
  const std::size_t of_totals = totals_.capacity() * bytes_of_group(layout_);
  const std::size_t held = table_.bytes() + totals_.bytes() +
                           totals_.capacity() * layout_.medians * sizeof(std::uint32_t);
  const std::size_t values = values_.size() + long_value_counts_as * long_values_.size();
  // A sum counts its terms in 32 bits.
  const bool is_full = held > memory_ ||
                       (values > 0 && values + step_ * layout_.medians > most_values_) ||
                       rows_added_ > INT32_MAX;
  if (!is_full && table_.has_room_for(step_)) return;

  // While it is small, even a few repeats show that there are not very many more keys to come.
  const std::size_t repeats = rows_added_ - table_.size();
  // Rows that come in runs need no larger table.
  const bool pays =
      16 * (runs_added_ - std::min<std::uint64_t>(runs_added_, table_.size())) > runs_added_;
  if (!is_full && held + 2 * table_.slot_bytes() + 2 * of_totals <= memory_ &&
      (pays || table_.size() < groups_before_judging)) {
    table_.grow();
    return totals_.grow(2 * totals_.capacity());
  }
  const std::uint64_t rows = rows_added_;
  flush(out);
  if (4 * repeats < rows) rows_to_pass_ = 32 * rows;
}

void GroupTable::flush(LocalPairs& out) {
  order_values(table_.size());
  std::vector<std::string_view> keys;
  std::vector<std::uint32_t> groups;
  std::size_t bytes = 0;
  const auto write_some = [&] {
    write_groups(keys_.from_table(keys), groups, out);
    keys.clear();
    groups.clear();
    bytes = 0;
  };
  table_.for_each([&](const auto& slot) {
    __builtin_prefetch(&totals_.counter(slot.value, 0));
    bytes += keys.emplace_back(slot.key.view()).size();
    groups.push_back(slot.value);
    if (groups.size() == most_rows || bytes > mib) write_some();
  });
  write_some();
  clear_totals(table_.size());
  table_.clear();
  direct_.forget();
  rows_added_ = runs_added_ = 0;
}

void GroupTable::order_values(std::size_t groups) {
  if (layout_.medians == 0) return;
  ends_.assign(groups * layout_.medians, 0);
  for (const Value& value : values_) ++ends_[value.owner];
  std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
  ordered_values_.resize(values_.size());
  for (const Value& value : values_) ordered_values_[ends_[value.owner]++] = value.real;
  std::ranges::sort(long_values_, {}, [](const auto& one) { return one.first; });
}

void GroupTable::write_groups(std::span<const ColumnPtr> keys, Totals::Groups groups,
                              LocalPairs& out) {
  const ColumnPtr encoded = keys_.for_records(keys, groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const std::string_view key = encoded->texts()[i];
    keys_.start_record_key(key_, key);
    keys_.append_part(key_, 0);
    value_.clear();
    totals_.encode(groups[i], value_);
    out.add_raw(key_.view(), value_.view());
    if (layout_.medians > 0) write_values(key, groups[i], out);
  }
}

// See QuantileFinder for the records.
void GroupTable::write_values(std::string_view key, std::uint32_t group, LocalPairs& out) {
  constexpr std::size_t most_at_once = 4096;
  for (std::size_t median = 0; median < layout_.medians; ++median) {
    const std::size_t owner = group * layout_.medians + median;
    keys_.start_record_key(key_, key);
    keys_.append_part(key_, median + 1);
    for (std::size_t at = owner == 0 ? 0 : ends_[owner - 1]; at < ends_[owner];
         at += most_at_once) {
      value_.clear();
      value_.push_back(0);
      value_.append(bytes_of(&ordered_values_[at], std::min(most_at_once, ends_[owner] - at)));
      out.add_raw(key_.view(), value_.view());
    }
    const auto is_earlier = [owner](const auto& one) { return one.first < owner; };
    for (auto one = std::ranges::partition_point(long_values_, is_earlier);
         one != long_values_.end() && one->first == owner; ++one) {
      value_.clear();
      append_encoded(value_, one->second);
      out.add_raw(key_.view(), value_.view());
    }
  }
}

void GroupTable::clear_totals(std::size_t groups) {
  totals_.clear(groups);
  values_.clear();
  long_values_.clear();
}

}  // namespace rankfold::detail
