#pragma once

#include <span>

#include "rankfold/memory/public/array.h"
#include "rankfold/table/group/aggregates.h"
#include "rankfold/table/group/decimal_sum.h"

namespace rankfold::detail {

// A total for each group, on huge pages. All bytes zero are an empty one, and it may move as bytes.
template <class Total>
class Totals {
 public:
  Totals() = default;
  Totals(Totals&&) noexcept = default;
  ~Totals() { std::destroy(totals_.begin(), totals_.end()); }

  Total& operator[](std::size_t group) const { return totals_[group]; }
  void grow(Pool& pool, std::size_t groups) {
    Array<Total> larger(pool, groups);
    if (totals_.size() > 0)
      std::memcpy(static_cast<void*>(larger.data()), static_cast<const void*>(totals_.data()),
                  totals_.size() * sizeof(Total));
    totals_ = std::move(larger);
  }
  void clear(std::size_t groups) {
    for (Total& total : totals_.span().first(std::min(groups, totals_.size()))) total = {};
  }

 private:
  Array<Total> totals_;
};

// One measure on a rank that reads: its cells in a batch of rows, and its totals for each group.
class MeasureColumn {
 public:
  static constexpr std::size_t batch_rows = 256;
  static constexpr std::size_t bytes_of_value = 20;  // while they are put in order

  explicit MeasureColumn(Measure measure) : measure_(measure) {}

  std::size_t bytes_of_group() const;
  std::size_t heap_bytes() const { return on_heap_ * DecimalSum::most_heap_bytes; }
  std::size_t values_held() const { return values_.size() + 2 * wide_values_.size(); }

  // Throws a BadRecord for a cell of the wrong kind.
  [[gnu::always_inline]] void read(const Row& row, std::size_t at) {
    Cell& cell = cells_[at];
    if (measure_.has_sum) cell.is_there = read_decimal(row, measure_.field, cell.decimal);
    if (!measure_.has_extremes && !measure_.has_values) return;
    const auto key = quick_key_in(row, measure_.field);
    cell.value = key ? Extreme{*key, Extreme::number} : unusual_value_in(row);
  }
  void move_cell(std::size_t from, std::size_t to) { cells_[to] = cells_[from]; }

  void grow(Pool& pool, std::size_t groups);
  void reserve_values(std::size_t count) { values_.reserve(measure_.has_values ? count : 0); }
  void add_batch(std::span<const std::uint32_t> groups);

  // Writing out: first order_values(), then both for each group, then clear().
  void order_values(std::size_t groups);
  void encode_totals(std::uint32_t group, Bytes& out) const;
  // Each is a count of doubles and those, and then any Number::Keys that no double holds.
  void encode_values(std::uint32_t group,
                     FunctionRef<void(std::size_t doubles, std::string_view bytes)> visit) const;
  void clear(std::size_t groups);

 private:
  struct Cell {
    Decimal decimal;
    Extreme value;
    bool is_there;
  };
  struct [[gnu::packed]] Value {
    double real;
    std::uint32_t group;
  };

  [[gnu::noinline]] Extreme unusual_value_in(const Row& row) const;

  Measure measure_;
  std::vector<Cell> cells_ = std::vector<Cell>(batch_rows);
  Totals<DecimalSum> sums_;
  Totals<DecimalSum> squares_;
  Totals<Extremes> extremes_;
  std::size_t on_heap_ = 0;
  std::vector<Value> values_;
  std::vector<std::pair<std::uint32_t, Number::Key>> wide_values_;
  std::vector<double> ordered_;
  std::vector<std::uint32_t> ends_;  // of each group's, in ordered_
};

}  // namespace rankfold::detail
