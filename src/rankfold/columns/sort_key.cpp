// Normalized keys: values as bytes that memcmp orders. Encoding costs a pass, but sorting, merging
// and spilling then need no types. sort_key.h has the layout.

#include "rankfold/columns/sort_key.h"

#include <algorithm>

#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/encoding/key_codec.h"

namespace rankfold::detail {
namespace {

enum KeyTag : unsigned char {
  small_number = 0x80,
  huge_number = 0x91,
  infinite_number = 0x92,
  not_a_number = 0x93,
  float_key = 0xa0,
  text_key = 0xc0,
  mark_key = 0xfe,
  null_key = 0xff,
};

// After the value of a cell that keeps its text.
enum Written : char { before_plain_integer, as_plain_integer, otherwise };

void flip_from(Bytes& out, std::size_t start) {
  for (char *at = out.data() + start, *const end = out.data() + out.size(); at < end; ++at)
    *at = static_cast<char>(~*at);
}

// `digits` are the first `count` after the point. It ends them with 0.
template <class Unsigned>
[[gnu::always_inline]] inline void append_digit_pairs(Bytes& out, Unsigned digits,
                                                      std::size_t count) {
  if (digits == 0) return out.push_back(0);
  std::size_t pairs = (count + 1) / 2;
  char* const to = out.room(pairs + 1);
  char* end = to + pairs;
  if (count % 2 == 1) {
    to[--pairs] = static_cast<char>(digits % 10 * 10 + 1);
    digits /= 10;
  }
  for (; pairs > 0; digits /= 100) to[--pairs] = static_cast<char>(digits % 100 + 1);
  while (end[-1] == 1) --end;
  *end = 0;
  out.end_at(end + 1);
}

[[gnu::always_inline]] inline void append_short_magnitude(Bytes& out, std::uint64_t digits,
                                                          std::size_t scale) {
  const auto unit = static_cast<std::uint64_t>(powers_of_ten[scale]);
  const std::uint64_t whole = scale == 0 ? digits : digits / unit;
  const auto length = static_cast<std::size_t>(std::bit_width(whole) + 7) / 8;
  char* const to = out.room(9);
  *to = static_cast<char>(small_number + length);
  out.end_at(put_big_endian(to + 1, whole, length));
  append_digit_pairs(out, digits - whole * unit, scale);
}

void append_magnitude(Bytes& out, const Decimal& magnitude) {
  const auto digits = static_cast<Uint128>(magnitude.digits);
  const int length = count_digits(magnitude.digits);
  if (digits != 0 && length - magnitude.scale > most_decimal_digits) {
    out.push_back(static_cast<char>(huge_number));
    append_big_endian(out, static_cast<std::uint64_t>(length - magnitude.scale), 2);
    return append_digit_pairs(out, digits, static_cast<std::size_t>(length));
  }
  const Int128 whole = magnitude.floor_at_scale(0);
  std::size_t bytes = 0;
  while (bytes < sizeof whole && whole >> (8 * bytes) != 0) ++bytes;
  out.push_back(static_cast<char>(small_number + bytes));
  while (bytes > 0) out.push_back(static_cast<char>(whole >> (8 * --bytes)));
  if (magnitude.scale <= 0) return out.push_back(0);
  append_digit_pairs(out,
                     digits - static_cast<Uint128>(Decimal{whole}.floor_at_scale(magnitude.scale)),
                     static_cast<std::size_t>(magnitude.scale));
}

[[gnu::always_inline]] inline void append_number_key(Bytes& out, const Decimal& number) {
  const std::size_t start = out.size();
  const Decimal magnitude{number.digits < 0 ? -number.digits : number.digits, number.scale};
  if (magnitude.is_short() && static_cast<std::uint32_t>(number.scale) < powers_of_ten.size()) {
    append_short_magnitude(out, static_cast<std::uint64_t>(magnitude.digits),
                           static_cast<std::size_t>(number.scale));
  } else if (number.is_finite()) {
    append_magnitude(out, magnitude);
  } else {
    out.push_back(static_cast<char>(number.digits == 0 ? not_a_number : infinite_number));
  }
  if (number.digits < 0) flip_from(out, start);
}

[[gnu::always_inline]] inline void append_text_key(Bytes& out, unsigned char first,
                                                   std::string_view text) {
  char* const to = out.room(text.size() + 2);
  *to = static_cast<char>(first);
  if (!copy_unless_any(to + 1, text, [](SixteenBytes c) { return c <= 1; })) [[unlikely]] {
    out.end_at(to + 1);
    return KeyWriter(out).visit(text);
  }
  to[text.size() + 1] = 0;
  out.end_at(to + text.size() + 2);
}

// A plain integer can be printed again, so its text need not travel.
void append_how_written(Bytes& out, std::string_view cell, const Decimal& value) {
  PlainNumber plain;
  if (parse_plain(cell, 0, plain) && !is_padded(cell, plain) &&
      (plain.digits != 0 || cell.size() == 1) &&
      (value.scale == 0 ? value.digits == plain.digits
                        : compare(Decimal{plain.digits}, value) == 0))
    return out.push_back(as_plain_integer);
  const auto whole = value.at_scale(0);
  out.push_back(whole && Decimal{*whole}.is_short() &&
                        cell < std::to_string(static_cast<std::int64_t>(*whole))
                    ? before_plain_integer
                    : otherwise);
  KeyWriter(out).visit(cell);
}

// The commonest keys of all: texts, ids, and times in seconds.
bool is_plain(const KeyColumn& column) {
  if (column.descends) return false;
  if (!column.values) return column.texts && !column.texts->has_nulls();
  const Column& values = *column.values;
  return values.physical == Physical::int64 && values.scale == 0 && !values.has_nulls() &&
         !column.keeps_texts &&
         std::ranges::all_of(values.integers(), [](std::int64_t value) { return value >= 0; });
}

// Nothing if a text needs escapes.
ColumnPtr keys_of_plain_columns(std::span<const KeyColumn> columns, std::size_t rows) {
  std::vector<std::pair<const std::uint64_t*, const std::string_view*>> arrays;
  std::size_t most = 10 * rows * columns.size();
  for (const KeyColumn& column : columns) {
    if (column.values) {
      arrays.emplace_back(column.values->values<std::uint64_t>().data(), nullptr);
      continue;
    }
    arrays.emplace_back(nullptr, column.texts->texts().data());
    for (const std::string_view text : column.texts->texts()) most += text.size();
  }
  const auto keys = std::make_shared<Column>(Physical::bytes, rows);
  char* to = keys->own_bytes.room(most);
  for (std::size_t row = 0; std::string_view & key : keys->values<std::string_view>()) {
    const char* const start = to;
    for (const auto& [integers, texts] : arrays) {
      if (integers != nullptr) {
        const auto length = static_cast<std::size_t>(std::bit_width(integers[row]) + 7) / 8;
        *to = static_cast<char>(small_number + length);
        to = put_big_endian(to + 1, integers[row], length);
      } else {
        const std::string_view text = texts[row];
        *to = static_cast<char>(text_key);
        if (!copy_unless_any(to + 1, text, [](SixteenBytes c) { return c <= 1; })) return nullptr;
        to += 1 + text.size();
      }
      *to++ = 0;
    }
    key = {start, to};
    ++row;
  }
  return keys;
}

Decimal take_number_key(const char*& at) {
  const unsigned flip = static_cast<unsigned char>(*at) < small_number ? 0xff : 0;
  const auto next = [&] { return static_cast<unsigned char>(*at++) ^ flip; };
  const unsigned tag = next();
  const int sign = flip != 0 ? -1 : 1;
  if (tag >= infinite_number) return {tag == not_a_number ? 0 : sign, Decimal::not_finite};

  Decimal number;
  for (unsigned bytes = tag == huge_number ? 2 : tag - small_number; bytes > 0; --bytes)
    number.digits = number.digits << 8U | next();
  if (tag == huge_number) number = {0, -static_cast<std::int32_t>(number.digits)};
  for (unsigned pair = next(); pair != 0;) {
    const unsigned digits = pair - 1;
    pair = next();
    const bool is_half = pair == 0 && digits % 10 == 0;
    number.digits = is_half ? 10 * number.digits + digits / 10 : 100 * number.digits + digits;
    number.scale += is_half ? 1 : 2;
  }
  number.digits *= sign;
  return number;
}

void take_text_key(const char*& at, TextBuilder& texts) {
  const char* end = at;
  while (static_cast<unsigned char>(*end) > 1) ++end;
  if (*end == 0) return texts.add_view({std::exchange(at, end + 1), end});
  KeyReader reader(at);
  texts.add_copy(reader.text());
  at = reader.position();
}

bool take_null_key(const char*& at) {
  return static_cast<unsigned char>(*at) == null_key && ++at != nullptr;
}

ColumnPtr decode_text_keys(std::span<const char*> cursors) {
  TextBuilder texts(cursors.size());
  for (const char*& at : cursors) {
    if (take_null_key(at)) {
      texts.add_null();
    } else if (static_cast<unsigned char>(*at) >= text_key) {
      take_text_key(++at, texts);
    } else if (const Decimal number = take_number_key(at); *at++ == as_plain_integer) {
      texts.add_written([&](Bytes& out) { append_decimal(out, number); });
    } else {
      take_text_key(at, texts);
    }
  }
  return texts.finish();
}

ColumnPtr decode_float_keys(std::span<const char*> cursors, bool is_single) {
  const auto floats = std::make_shared<Column>(Physical::float64, cursors.size());
  floats->is_single = is_single;
  for (std::size_t row = 0; row < cursors.size(); ++row) {
    double& real = floats->values<double>()[row] = 0;
    if (take_null_key(cursors[row])) {
      floats->set_null(row);
      continue;
    }
    KeyReader reader(cursors[row] + 1);
    reader.visit(real);
    cursors[row] = reader.position();
  }
  return floats;
}

}  // namespace

[[gnu::flatten]] void append_sort_key(Bytes& out, const KeyColumn& column, std::size_t row) {
  const std::size_t start = out.size();
  const Column* const values = column.values.get();
  if (values != nullptr && !values->is_null(row)) {
    if (values->physical == Physical::float64 && !column.floats_as_decimals) {
      out.push_back(static_cast<char>(float_key));
      KeyWriter(out).visit(values->values<double>()[row]);
    } else {
      const Decimal value = values->decimal_at(row);
      append_number_key(out, value);
      if (column.keeps_texts) append_how_written(out, column.texts->texts()[row], value);
    }
    if (column.descends) flip_from(out, start);
    return;
  }

  const char for_null = column.nulls_first ? '\0' : static_cast<char>(null_key);
  if (!column.texts || column.texts->is_null(row)) return out.push_back(for_null);
  const std::string_view text = column.texts->texts()[row];
  const bool is_mark = values != nullptr && (text.empty() || marks_missing(text));
  if (is_mark && !column.keeps_marks) return out.push_back(for_null);
  append_text_key(out, is_mark ? mark_key : text_key, text);
  if (column.descends) flip_from(out, start + 1);
}

void append_sort_key(Bytes& out, const Decimal& number) { append_number_key(out, number); }

Decimal number_of_sort_key(std::string_view key) {
  const char* at = key.data();
  return take_number_key(at);
}

bool is_key_of_number(std::string_view key) {
  const auto tag = static_cast<unsigned char>(key[0]);
  return tag <= not_a_number && tag >= null_key - not_a_number;
}

std::size_t length_of_first_part(std::string_view key) {
  if (!is_key_of_number(key)) return key.find('\0') + 1;
  const char* at = key.data();
  take_number_key(at);
  return static_cast<std::size_t>(at - key.data());
}

[[gnu::flatten]] ColumnPtr sort_keys(std::span<const KeyColumn> columns, std::size_t rows) {
  if (ColumnPtr plain =
          std::ranges::all_of(columns, is_plain) ? keys_of_plain_columns(columns, rows) : nullptr)
    return plain;
  TextBuilder keys(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    keys.add_written([&](Bytes& out) {
      for (const KeyColumn& column : columns) append_sort_key(out, column, row);
    });
  }
  return keys.finish();
}

ColumnPtr decode_sort_keys(std::span<const char*> cursors, bool as_text, std::int32_t scale,
                           bool is_single) {
  if (as_text) return decode_text_keys(cursors);
  if (std::ranges::any_of(cursors,
                          [](const char* at) { return *at == static_cast<char>(float_key); }))
    return decode_float_keys(cursors, is_single);
  NumberBuilder numbers(cursors.size());
  for (const char*& at : cursors) {
    if (take_null_key(at)) {
      numbers.add_null();
      continue;
    }
    const Decimal number = take_number_key(at);
    const auto digits = number.scale < scale ? number.at_scale(scale) : std::nullopt;
    numbers.add(digits ? Decimal{*digits, scale} : number);
  }
  return numbers.finish();
}

}  // namespace rankfold::detail
