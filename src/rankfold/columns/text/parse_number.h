#pragma once

// The number parser. parse_plain() is its quick start, for loops over a column.

#include <bit>
#include <optional>
#include <string_view>

#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/columns/decimal.h"

namespace rankfold::detail {

struct PlainNumber {
  std::int64_t digits;
  std::uint32_t scale;
  std::uint32_t whole_digits;  // as written, so with any padding
};

bool parse_long_plain(std::string_view text, char mark, PlainNumber& number);  // of any length

// A minus, and up to 18 digits with perhaps `mark` between two of them. A mark of 0 allows none.
// With up to eight digits on each side, the only branch is whether there is a fraction.
[[gnu::always_inline]] inline bool parse_plain(std::string_view text, char mark,
                                               PlainNumber& number) {
  const auto slowly = [&] {
    PlainNumber other;  // so that `number` can stay in registers
    const bool is_plain = parse_long_plain(text, mark, other);
    number = other;
    return is_plain;
  };
  const char* at = with_room_to_read(text, 24);
  if (at == nullptr) [[unlikely]]
    return slowly();
  const auto digits_at = [](const char* start) {
    return load<std::uint64_t>(start) ^ 0x3030303030303030;
  };
  const auto count_of = [](std::uint64_t digits) {
    return static_cast<std::size_t>(std::countr_zero(non_digits_in(digits))) / 8;
  };
  const auto value_of = [](std::uint64_t digits, std::size_t count) -> std::uint64_t {
    return value_of_digits(digits << (32 - 4 * count) << (32 - 4 * count));
  };
  const std::uint64_t sign = *at == '-' ? 1 : 0;
  at += sign;
  const std::size_t size = text.size() - sign;
  const std::uint64_t before = digits_at(at);
  const std::size_t whole = std::min(count_of(before), size);
  std::uint64_t digits = value_of(before, whole);
  std::size_t scale = 0;
  if (whole < size) {
    const std::uint64_t after = digits_at(at + whole + 1);
    scale = size - whole - 1;
    if (!((at[whole] == mark) & (mark != 0) & (scale - 1 < count_of(after)))) [[unlikely]]
      return size > 8 && whole > 0 && slowly();
    digits = digits * static_cast<std::uint64_t>(powers_of_ten[scale]) + value_of(after, scale);
  }
  number = {static_cast<std::int64_t>((digits ^ (0 - sign)) + sign),
            static_cast<std::uint32_t>(scale), static_cast<std::uint32_t>(whole)};
  return whole > 0;
}

// As in 007. `text` is what parse_plain() took.
inline bool is_padded(std::string_view text, const PlainNumber& number) {
  return (number.whole_digits > 1) & (text[text[0] == '-' ? 1 : 0] == '0');
}

// 7 for 7.0 or 7.00. Other text stays as it is.
inline std::string_view without_zero_fraction(std::string_view text, char mark = '.') {
  const std::size_t last = text.find_last_not_of('0');
  const bool has_zeros = last != npos && last > 0 && last + 1 < text.size() && text[last] == mark &&
                         is_digit(text[last - 1]);
  return has_zeros ? text.substr(0, last) : text;
}

struct ParsedNumber {
  Decimal value;
  bool is_integer = false;  // as it is written
  bool is_float = false;    // it has an exponent, is infinite, or was too long to stay exact
  bool is_adorned = false;  // with what its value does not show: padding, +, $, % or brackets
};

// Takes signs, exponents, groups of thousands, a currency sign, a percent sign, (brackets) and inf.
std::optional<ParsedNumber> parse_decimal(std::string_view text, bool decimal_comma);

}  // namespace rankfold::detail
