#pragma once

#include <optional>
#include <string>

#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/table/row_parts.h"

namespace rankfold::detail {

// digits / 10^scale
struct Decimal {
  Int128 digits = 0;
  std::int32_t scale = 0;

  static Decimal of(const Number& number);  // a double counts as its shortest spelling
};

inline constexpr std::array<std::int64_t, 19> powers_of_ten = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// The value of the first `count` bytes of a word, from 1 to 8, which hold digits from 0 to 9.
inline std::uint64_t value_of_digits(std::uint64_t word, std::size_t count) {
  const std::uint64_t pairs = ((word << (64 - 8 * count)) * 2561 >> 8U) & 0x00ff00ff00ff00ff;
  const std::uint64_t fours = (pairs * 6553601 >> 16U) & 0x0000ffff0000ffff;
  return fours * 42949672960001 >> 32U;
}

// Up to eight digits on each side of the mark, without a branch on how many there are.
[[gnu::always_inline]] inline bool parse_short(std::string_view text, char mark, Decimal& decimal) {
  const auto take_digits = [&text](std::uint64_t & value) __attribute__((always_inline)) {
    const std::string_view start = text.substr(0, 8);
    const std::uint64_t word = load_short(start)[0] ^ 0x3030303030303030;
    const std::uint64_t others =
        (((word & 0x7f7f7f7f7f7f7f7f) + 0x7676767676767676) | word) & 0x8080808080808080;
    const std::size_t count =
        std::min(static_cast<std::size_t>(std::countr_zero(others)) / 8, start.size());
    value = value_of_digits(word, std::max<std::size_t>(count, 1));
    text.remove_prefix(count);
    return count;
  };
  std::uint64_t whole = 0;
  if (take_digits(whole) == 0) return false;
  decimal = {whole, 0};
  if (text.empty()) return true;
  if (text[0] != mark || mark == 0) return false;
  text.remove_prefix(1);
  std::uint64_t fraction = 0;
  const std::size_t scale = take_digits(fraction);
  decimal = {whole * static_cast<std::uint64_t>(powers_of_ten[scale]) + fraction,
             static_cast<std::int32_t>(scale)};
  return text.empty() && scale > 0;
}

// A sign, up to `MostDigits` digits, and perhaps `mark` among them.
template <class Unsigned = std::uint64_t, std::size_t MostDigits = 18>
[[gnu::noinline]] bool parse_digit_by_digit(std::string_view text, char mark, Decimal& decimal) {
  const bool is_negative = text.starts_with('-');
  const char* at = text.data() + (is_negative ? 1 : 0);
  const char* const start = at;
  const char* const end = text.data() + text.size();
  Unsigned digits = 0;
  for (; at < end && is_digit(*at); ++at) digits = 10 * digits + static_cast<unsigned>(*at - '0');
  const char* const point = at;
  if (at < end && *at == mark && mark != 0) {
    for (++at; at < end && is_digit(*at); ++at)
      digits = 10 * digits + static_cast<unsigned>(*at - '0');
  }
  const std::ptrdiff_t scale = at == point ? 0 : at - point - 1;
  decimal = {is_negative ? -static_cast<Int128>(digits) : static_cast<Int128>(digits),
             static_cast<std::int32_t>(scale)};
  return at == end && static_cast<std::size_t>(point - start + scale - 1) < MostDigits;
}

[[gnu::always_inline]] inline bool parse_plain(std::string_view text, char mark, Decimal& decimal) {
  return parse_short(text, mark, decimal) || parse_digit_by_digit(text, mark, decimal);
}

// The nearest double, for what parse_plain() gave; nothing if that takes more than a division.
inline std::optional<Number::Key> quick_key(const Decimal& plain) {
  const auto digits = static_cast<std::int64_t>(plain.digits);
  if (digits > std::int64_t{1} << 53U || digits < -(std::int64_t{1} << 53U)) return std::nullopt;
  return Number::Key(static_cast<double>(digits) /
                         static_cast<double>(powers_of_ten[static_cast<std::size_t>(plain.scale)]),
                     0);
}

[[gnu::noinline]] bool is_missing(std::string_view cell);  // where a number or a time is needed
[[gnu::noinline]] Decimal unusual_decimal_in(const Row& row, std::size_t field);

// False for a missing cell. Throws a BadRecord for one that is no number.
[[gnu::always_inline]] inline bool read_decimal(const Row& row, std::size_t field,
                                                Decimal& decimal) {
  if (parse_plain(row.text(field), RowParts::decimal_mark(row, field), decimal)) [[likely]]
    return true;
  if (is_missing(row.text(field))) return false;
  decimal = unusual_decimal_in(row, field);
  return true;
}

[[gnu::always_inline]] inline std::optional<Number::Key> quick_key_in(const Row& row,
                                                                      std::size_t field) {
  Decimal plain;
  return parse_plain(row.text(field), RowParts::decimal_mark(row, field), plain) ? quick_key(plain)
                                                                                 : std::nullopt;
}

// Nothing for a cell that is missing or no number.
std::optional<Number::Key> key_if_number(const Row& row, std::size_t field);
Number number_of(Number::Key key);

}  // namespace rankfold::detail
