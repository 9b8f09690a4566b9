#pragma once

#include <span>

#include "rankfold/table/group/aggregates.h"
#include "rankfold/table/group/decimal_sum.h"

namespace rankfold::detail {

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
    if (measure_.has_extremes || measure_.has_values) read_value(row, cell);
  }
  void move_cell(std::size_t from, std::size_t to) { cells_[to] = cells_[from]; }

  void resize(std::size_t groups);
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

  void read_value(const Row& row, Cell& cell) const;

  Measure measure_;
  std::vector<Cell> cells_ = std::vector<Cell>(batch_rows);
  std::vector<DecimalSum> sums_;
  std::vector<DecimalSum> squares_;
  std::vector<Extremes> extremes_;
  std::size_t on_heap_ = 0;
  std::vector<Value> values_;
  std::vector<std::pair<std::uint32_t, Number::Key>> wide_values_;
  std::vector<double> ordered_;
  std::vector<std::uint32_t> ends_;  // of each group's, in ordered_
};

}  // namespace rankfold::detail
