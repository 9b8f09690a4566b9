#pragma once

// The values of one column in a batch of rows.
//
// | Physical | A value is                        | For                                    |
// |----------|-----------------------------------|----------------------------------------|
// | int64    | digits, at the column's one scale | booleans, numbers, and times in seconds |
// | decimal  | a Decimal, with a scale of its own | the same, where those do not fit      |
// | float64  | a double                          | floats                                 |
// | bytes    | a view, mostly into the input     | text, and nested values                |
//
// Nulls are a bitmap and numbers an array, as in Arrow. A batch chooses between int64 and decimal
// by its own values, so one long number slows only its neighbours. Under a null lies 0, or no
// bytes.

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/base/public/bytes.h"
#include "rankfold/columns/decimal.h"
#include "rankfold/columns/type.h"

namespace rankfold::detail {

class CellParser;
class Column;
using ColumnPtr = std::shared_ptr<const Column>;
using RowNumbers = std::span<const std::uint32_t>;  // within a batch

class Column {
 public:
  // Its values are not set yet.
  Column(Physical kind, std::size_t rows, std::int32_t digits_of_fraction = 0);
  // Of indices into `values`, which has no nulls.
  Column(ColumnPtr values, std::size_t rows);

  std::size_t size() const { return size_; }
  void truncate(std::size_t rows) {
    size_ = rows;
    if (has_nulls()) validity_.resize((rows + 63) / 64);
  }

  // T is std::int64_t, Decimal, double or std::string_view; with a dictionary, std::uint32_t.
  template <class T>
  std::span<T> values() {
    return {reinterpret_cast<T*>(values_.data()), size_};
  }
  template <class T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(values_.view().data()), size_};
  }
  std::span<const std::int64_t> integers() const { return values<std::int64_t>(); }
  std::span<const std::string_view> texts() const { return values<std::string_view>(); }

  bool has_nulls() const { return !validity_.empty(); }
  bool is_null(std::size_t row) const {
    return has_nulls() && (validity_[row / 64] >> (row % 64) & 1U) == 0;
  }
  void set_null(std::size_t row) {
    if (!has_nulls()) validity_.assign((size_ + 63) / 64, UINT64_MAX);
    validity_[row / 64] &= ~(std::uint64_t{1} << (row % 64));
  }
  void add_nulls_of(const Column& other);
  void set_all_null() { validity_.assign((size_ + 63) / 64, 0); }
  void clear_under_nulls();

  // Any number. A float counts as its shortest decimal form.
  Decimal decimal_at(std::size_t row) const {
    if (physical == Physical::int64) return {integers()[row], scale};
    if (physical == Physical::decimal) return values<Decimal>()[row];
    const double real = values<double>()[row];
    return is_single ? Decimal::of(static_cast<float>(real)) : Decimal::of(real);
  }

  Physical physical;
  std::int32_t scale = 0;
  bool is_single = false;  // its doubles were 32-bit floats
  ColumnPtr dictionary;
  CellParser* parser = nullptr;  // that of its file, while that is being read

  // What its views point into, unless that is the input.
  Bytes own_bytes;
  std::shared_ptr<const void> borrowed_from;

 private:
  std::size_t size_;
  Bytes values_;
  std::vector<std::uint64_t> validity_;  // empty without nulls
};

// Builds a column of bytes, a row at a time.
class TextBuilder {
 public:
  explicit TextBuilder(std::size_t rows)
      : column_(std::make_shared<Column>(Physical::bytes, rows)),
        next_(column_->values<std::string_view>().data()) {}

  void add_null() {
    column_->set_null(rows());
    add_view({});
  }
  void add_view(std::string_view text) { *next_++ = text; }  // which must outlive the column
  // The row is what `write` appends to some Bytes.
  template <class Write>
  void add_written(Write write) {
    write(column_->own_bytes);
    written_.push_back({rows(), column_->own_bytes.size()});
    ++next_;
  }
  void add_copy(std::string_view text) {
    add_written([text](Bytes& out) { out.append(text); });
  }

  std::shared_ptr<Column> finish(std::shared_ptr<const void> borrowed_from = nullptr);
  std::size_t bytes_written() const { return column_->own_bytes.size(); }

 private:
  struct WrittenRow {
    std::size_t row;
    std::size_t end;
  };

  std::size_t rows() const {
    return static_cast<std::size_t>(next_ - column_->values<std::string_view>().data());
  }

  std::shared_ptr<Column> column_;
  std::string_view* next_;
  std::vector<WrittenRow> written_;
};

// Builds a column of exact numbers, a row at a time. It is of int64 for as long as they all have
// one scale and fit.
class NumberBuilder {
 public:
  explicit NumberBuilder(std::size_t rows)
      : column_(std::make_shared<Column>(Physical::int64, rows)) {}

  void add_null() {
    column_->set_null(rows_);
    add({0, column_->scale}, false);
  }
  void add(const Decimal& number, bool sets_scale = true) {
    if (!has_scale_ && sets_scale) take_scale(number);
    if (column_->physical == Physical::int64 && number.scale == column_->scale && number.is_short())
      column_->values<std::int64_t>()[rows_++] = static_cast<std::int64_t>(number.digits);
    else
      add_wide(number);
  }

  std::shared_ptr<Column> finish() { return std::move(column_); }

 private:
  void take_scale(const Decimal& number);
  void add_wide(const Decimal& number);

  std::shared_ptr<Column> column_;
  std::size_t rows_ = 0;
  bool has_scale_ = false;
};

std::vector<std::uint32_t> all_rows(std::size_t count);

// These rows of it. In `take_or_null`, no_row gives a null.
inline constexpr std::uint32_t no_row = UINT32_MAX;
ColumnPtr take(const ColumnPtr& column, RowNumbers rows);
ColumnPtr take_or_null(const ColumnPtr& column, RowNumbers rows);

ColumnPtr without_dictionary(const ColumnPtr& column);
ColumnPtr repeated(const ColumnPtr& one_row, std::size_t rows);
ColumnPtr nulls(Physical physical, std::size_t rows);
// Values for some rows, or one value for them all.
struct ColumnPart {
  ColumnPtr values;
  std::vector<std::uint32_t> rows;
};
// The parts' values, each in its row. Rows that no part has are null.
ColumnPtr merged(std::vector<ColumnPart> parts, Physical physical, std::size_t rows);

ColumnPtr column_of(const Decimal& number);
ColumnPtr column_of(std::string_view text);  // with a copy of it

// Below, at or above 0, for values that are not null, and both numbers or both bytes. Beside a
// float, a number counts as the nearest one.
int compare(const Column& a, std::size_t row_of_a, const Column& b, std::size_t row_of_b);

}  // namespace rankfold::detail
