// Gathering, repeating and comparing the values of a column, for each physical type.

#include "rankfold/columns/column.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace rankfold::detail {
namespace {

// Calls `work` with a value of the type that the column's array has.
template <class Work>
void with_element_of(const Column& column, Work work) {
  if (column.dictionary) return work(std::uint32_t{});
  if (column.physical == Physical::bytes) return work(std::string_view{});
  if (column.physical == Physical::decimal) return work(Decimal{});
  return column.physical == Physical::float64 ? work(double{}) : work(std::int64_t{});
}

std::shared_ptr<Column> column_like(const ColumnPtr& column, std::size_t rows) {
  auto like = column->dictionary ? std::make_shared<Column>(column->dictionary, rows)
                                 : std::make_shared<Column>(column->physical, rows, column->scale);
  like->is_single = column->is_single;
  like->parser = column->parser;
  if (column->physical == Physical::bytes) like->borrowed_from = column;
  return like;
}

std::shared_ptr<Column> gathered(const ColumnPtr& column, RowNumbers rows) {
  auto taken = column_like(column, rows.size());
  with_element_of(*column, [&]<class T>(T) {
    const T* const from = column->values<T>().data();
    T* to = taken->values<T>().data();
    for (const std::uint32_t row : rows) *to++ = from[row];
  });
  for (std::size_t i = 0; column->has_nulls() && i < rows.size(); ++i) {
    if (column->is_null(rows[i])) taken->set_null(i);
  }
  return taken;
}

void clear_row(Column& column, std::size_t row) {
  with_element_of(column, [&]<class T>(T) { column.values<T>()[row] = T{}; });
  column.set_null(row);
}

double nearest_float(const Column& column, std::size_t row, const Column& other) {
  if (column.physical == Physical::float64 && (!column.is_single || other.is_single))
    return column.values<double>()[row];
  const double real = column.decimal_at(row).to_double();
  return other.is_single && column.physical != Physical::float64 ? static_cast<float>(real) : real;
}

}  // namespace

Column::Column(Physical kind, std::size_t rows, std::int32_t digits_of_fraction)
    : physical(kind), scale(digits_of_fraction), size_(rows) {
  with_element_of(*this, [this]<class T>(T) { values_.room(size_ * sizeof(T)); });
}

Column::Column(ColumnPtr values, std::size_t rows)
    : physical(values->physical), scale(values->scale), dictionary(std::move(values)), size_(rows) {
  values_.room(rows * sizeof(std::uint32_t));
}

void Column::add_nulls_of(const Column& other) {
  if (!has_nulls()) validity_ = other.validity_;
  for (std::size_t i = 0; i < other.validity_.size(); ++i) validity_[i] &= other.validity_[i];
}

void Column::clear_under_nulls() {
  for (std::size_t word = 0; word < validity_.size(); ++word) {
    for (std::uint64_t bits = ~validity_[word]; bits != 0; bits &= bits - 1) {
      const std::size_t row = 64 * word + static_cast<std::size_t>(std::countr_zero(bits));
      if (row < size_) clear_row(*this, row);
    }
  }
}

std::shared_ptr<Column> TextBuilder::finish(std::shared_ptr<const void> borrowed_from) {
  if (!written_.empty()) column_->own_bytes.room(0);  // so that empty texts have an address
  const char* const bytes = column_->own_bytes.data();
  for (std::size_t start = 0; const auto [row, end] : written_) {
    column_->values<std::string_view>()[row] = {bytes + start, end - start};
    start = end;
  }
  column_->borrowed_from = std::move(borrowed_from);
  return std::move(column_);
}

void NumberBuilder::take_scale(const Decimal& number) {
  has_scale_ = true;
  if (static_cast<std::uint32_t>(number.scale) < powers_of_ten.size())
    column_->scale = number.scale;
}

void NumberBuilder::add_wide(const Decimal& number) {
  if (column_->physical == Physical::int64) {
    auto wide = std::make_shared<Column>(Physical::decimal, column_->size());
    for (std::size_t row = 0; row < rows_; ++row)
      wide->values<Decimal>()[row] = column_->decimal_at(row);
    wide->add_nulls_of(*column_);
    column_ = std::move(wide);
  }
  column_->values<Decimal>()[rows_++] = number;
}

std::vector<std::uint32_t> all_rows(std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

ColumnPtr take(const ColumnPtr& column, RowNumbers rows) { return gathered(column, rows); }

ColumnPtr take_or_null(const ColumnPtr& column, RowNumbers rows) {
  if (column->size() == 0) return nulls(column->physical, rows.size());
  std::vector<std::uint32_t> present(rows.begin(), rows.end());
  std::ranges::replace(present, no_row, 0U);
  const auto taken = gathered(column, present);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] == no_row) clear_row(*taken, i);
  }
  return taken;
}

ColumnPtr without_dictionary(const ColumnPtr& column) {
  if (!column->dictionary) return column;
  if (column->dictionary->size() == 0) return nulls(column->physical, column->size());
  const auto flat = gathered(column->dictionary, column->values<std::uint32_t>());
  for (std::size_t row = 0; column->has_nulls() && row < column->size(); ++row) {
    if (column->is_null(row)) clear_row(*flat, row);
  }
  flat->parser = column->parser;
  return flat;
}

ColumnPtr repeated(const ColumnPtr& one_row, std::size_t rows) {
  return take(one_row, std::vector<std::uint32_t>(rows));
}

ColumnPtr nulls(Physical physical, std::size_t rows) {
  const auto column = std::make_shared<Column>(physical, rows);
  with_element_of(*column, [&]<class T>(T) { std::ranges::fill(column->values<T>(), T{}); });
  column->set_all_null();
  return column;
}

ColumnPtr merged(std::vector<ColumnPart> parts, Physical physical, std::size_t rows) {
  // A column of nulls alone may be held in any way.
  std::erase_if(parts, [](const ColumnPart& part) {
    std::size_t row = 0;
    while (row < part.values->size() && part.values->is_null(row)) ++row;
    return part.rows.empty() || row == part.values->size();
  });
  if (parts.empty()) return nulls(physical, rows);
  for (ColumnPart& part : parts) part.values = without_dictionary(part.values);
  const Column& first = *parts[0].values;
  const bool are_alike = std::ranges::all_of(parts, [&](const ColumnPart& part) {
    return part.values->physical == first.physical && part.values->scale == first.scale;
  });
  const auto all = are_alike ? std::make_shared<Column>(first.physical, rows, first.scale)
                             : std::make_shared<Column>(Physical::decimal, rows);
  all->is_single = are_alike && first.is_single;
  std::vector<std::uint8_t> has_value(rows);
  for (const auto& [values, places] : parts) {
    const std::size_t step = values->size() == 1 ? 0 : 1;
    with_element_of(*all, [&, &from = *values, &to = places]<class T>(T) {
      for (std::size_t i = 0; i < to.size(); ++i) {
        if (from.is_null(i * step)) continue;
        has_value[to[i]] = 1;
        if constexpr (std::same_as<T, Decimal>)
          all->values<T>()[to[i]] = from.decimal_at(i * step);
        else
          all->values<T>()[to[i]] = from.values<T>()[i * step];
      }
    });
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (has_value[row] == 0) clear_row(*all, row);
  }
  all->borrowed_from = std::make_shared<std::vector<ColumnPart>>(std::move(parts));
  return all;
}

ColumnPtr column_of(const Decimal& number) {
  NumberBuilder builder(1);
  builder.add(number);
  return builder.finish();
}

ColumnPtr column_of(std::string_view text) {
  TextBuilder builder(1);
  builder.add_copy(text);
  return builder.finish();
}

int compare(const Column& a, std::size_t row_of_a, const Column& b, std::size_t row_of_b) {
  if (a.physical == Physical::bytes) return a.texts()[row_of_a].compare(b.texts()[row_of_b]);
  if (a.physical == Physical::float64 || b.physical == Physical::float64)
    return compare(nearest_float(a, row_of_a, b), nearest_float(b, row_of_b, a));
  return compare(a.decimal_at(row_of_a), b.decimal_at(row_of_b));
}

}  // namespace rankfold::detail
