// Converts between columns and rows of bytes, a column at a time. row_codec.h has the layout.

#include "rankfold/columns/row_codec.h"

#include <cstring>
#include <numeric>

namespace rankfold::detail {
namespace {

constexpr std::size_t longest_encoded_number = 1 + sizeof(std::int32_t) + sizeof(Int128);

std::size_t bytes_of_varint(std::uint64_t value) {
  return static_cast<std::size_t>(std::bit_width(value | 1U) + 6) / 7;
}

// All of these may write up to 16 bytes past the end that they return.

char* put_short_number(char* to, std::int64_t digits, std::int32_t scale) {
  const auto zigzag =
      static_cast<std::uint64_t>(digits) << 1U ^ static_cast<std::uint64_t>(digits >> 63);
  const auto size = static_cast<std::size_t>(std::bit_width(zigzag) + 7) / 8;
  to[0] = static_cast<char>(1 + size);
  to[1] = static_cast<char>(scale);
  store(to + 2, zigzag);
  return to + 2 + size;
}

char* put_decimal(char* to, const Decimal& number) {
  if (number.is_short() && static_cast<std::uint32_t>(number.scale) <= most_decimal_digits)
    return put_short_number(to, static_cast<std::int64_t>(number.digits), number.scale);
  *to = wide_number_tag;
  store(to + 1, number.scale);
  store(to + 1 + sizeof number.scale, number.digits);
  return to + longest_encoded_number;
}

[[gnu::always_inline]] inline char* put_value(char* to, const Column& column, std::size_t row) {
  if (column.is_null(row)) {
    *to = null_tag;
    return to + 1;
  }
  switch (column.physical) {
    case Physical::bytes:
      return copy_padded(put_varint(to, column.texts()[row].size() + 1), column.texts()[row]);
    case Physical::int64:
      return put_short_number(to, column.integers()[row], column.scale);
    case Physical::decimal:
      return put_decimal(to, column.values<Decimal>()[row]);
    default:
      *to = column.is_single ? float_tag : double_tag;
      store(to + 1, column.values<double>()[row]);
      return to + 1 + sizeof(double);
  }
}

std::size_t most_bytes_of(const Column& column, std::size_t row) {
  if (column.physical != Physical::bytes) return longest_encoded_number;
  return bytes_of_varint(column.texts()[row].size() + 1) + column.texts()[row].size();
}

[[gnu::always_inline]] inline Decimal take_short_number(const char*& at) {
  const auto size = static_cast<std::size_t>(at[0] - 1);
  const std::uint64_t zigzag =
      size == 0 ? 0 : load_short({at + 2, size})[0] & (UINT64_MAX >> (64 - 8 * size));
  const Decimal number{static_cast<std::int64_t>(zigzag >> 1U ^ (0 - (zigzag & 1U))), at[1]};
  at += 2 + size;
  return number;
}

// Moves past a null, if that is next. A row that is absent has only nulls.
bool take_null(const char*& at) { return at == nullptr || (*at == null_tag && ++at != nullptr); }

ColumnPtr decode_bytes(std::span<const char*> cursors) {
  TextBuilder builder(cursors.size());
  for (const char*& at : cursors)
    take_null(at) ? builder.add_null() : builder.add_view(take_encoded_bytes(at));
  return builder.finish();
}

ColumnPtr decode_floats(std::span<const char*> cursors, bool is_single) {
  const auto column = std::make_shared<Column>(Physical::float64, cursors.size());
  column->is_single = is_single;
  for (std::size_t row = 0; row < cursors.size(); ++row) {
    const bool is_null = take_null(cursors[row]);
    column->values<double>()[row] = is_null ? 0 : take_encoded_number(cursors[row]).real;
    if (is_null) column->set_null(row);
  }
  return column;
}

ColumnPtr decode_numbers(std::span<const char*> cursors) {
  const auto first = std::ranges::find_if(
      cursors, [](const char* at) { return at != nullptr && *at != null_tag; });
  if (first != cursors.end() && **first >= double_tag)
    return decode_floats(cursors, **first == float_tag);
  NumberBuilder builder(cursors.size());
  for (const char*& at : cursors) {
    if (take_null(at)) {
      builder.add_null();
    } else {
      builder.add(*at < wide_number_tag ? take_short_number(at) : take_encoded_number(at).exact);
    }
  }
  return builder.finish();
}

}  // namespace

void append_encoded(Bytes& out, const Column& column, std::size_t row) {
  out.end_at(put_value(out.room(most_bytes_of(column, row)), column, row));
}

void append_encoded(Bytes& out, const Decimal& number) {
  out.end_at(put_decimal(out.room(longest_encoded_number), number));
}

EncodedNumber take_encoded_number(const char*& at) {
  if (*at < wide_number_tag) return {take_short_number(at)};
  const char* const start = at;
  if (*start == wide_number_tag) {
    at += longest_encoded_number;
    return {{load<Int128>(start + 1 + sizeof(std::int32_t)), load<std::int32_t>(start + 1)}};
  }
  at += 1 + sizeof(double);
  return {{}, load<double>(start + 1), true, *start == float_tag};
}

ColumnPtr RowCodec::encode(std::span<const ColumnPtr> columns, std::size_t rows) const {
  if (is_bare()) return without_dictionary(columns[0]);
  std::vector<ColumnPtr> flat;
  std::size_t most = 0;
  for (const ColumnPtr& column : columns) {
    const Column& added = *flat.emplace_back(without_dictionary(column));
    most += rows * longest_encoded_number;
    if (added.physical != Physical::bytes) continue;
    for (const std::string_view text : added.texts()) most += text.size();
  }

  const auto encoded = std::make_shared<Column>(Physical::bytes, rows);
  char* to = encoded->own_bytes.room(most);
  for (std::size_t row = 0; row < rows; ++row) {
    const char* const start = to;
    for (const ColumnPtr& column : flat) to = put_value(to, *column, row);
    encoded->values<std::string_view>()[row] = {start, to};
  }
  return encoded;
}

std::vector<ColumnPtr> RowCodec::decode(std::span<const std::string_view> rows) const {
  if (is_bare()) {
    TextBuilder builder(rows.size());
    for (const std::string_view row : rows)
      row.data() == nullptr ? builder.add_null() : builder.add_view(row);
    return {builder.finish()};
  }
  std::vector<const char*> cursors(rows.size());
  std::ranges::transform(rows, cursors.begin(), &std::string_view::data);
  std::vector<ColumnPtr> columns;
  columns.reserve(kinds_.size());
  for (const Kind kind : kinds_)
    columns.push_back(kind == Kind::number ? decode_numbers(cursors) : decode_bytes(cursors));
  return columns;
}

}  // namespace rankfold::detail
