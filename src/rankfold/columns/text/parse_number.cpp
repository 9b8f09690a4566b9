// Parses numbers as spreadsheets write them into exact decimals. Only those with more than 38
// digits are rounded, through a double.

#include "rankfold/columns/text/parse_number.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rankfold::detail {
namespace {

using Signs = std::initializer_list<std::string_view>;

bool take_prefix(std::string_view& text, Signs signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) {
    return text.starts_with(sign) && (text.remove_prefix(sign.size()), true);
  });
}

bool take_suffix(std::string_view& text, Signs signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) {
    return text.ends_with(sign) && (text.remove_suffix(sign.size()), true);
  });
}

struct Adornments {
  bool negative = false;
  bool percent = false;
};

Adornments take_adornments(std::string_view& text) {
  if (!text.empty() && is_digit(text.front()) && is_digit(text.back())) return {};
  const Signs currencies{"$", "\u20ac", "\u00a3", "\u00a5"};
  const Signs spaces{" ", "\u00a0", "\u202f"};
  const Signs minus{"-", "\u2212"};
  while (take_prefix(text, spaces) || take_suffix(text, spaces)) {
  }
  bool negative = text.starts_with('(') && text.ends_with(')');
  if (negative) text = text.substr(1, text.size() - 2);
  negative = negative || take_prefix(text, minus) ||
             (!take_prefix(text, {"+"}) && take_suffix(text, minus));
  if (take_prefix(text, currencies)) {
    take_prefix(text, spaces);
    negative = negative || take_prefix(text, minus);
  }
  const bool percent = take_suffix(text, {"%"});
  if (percent || take_suffix(text, currencies)) take_suffix(text, spaces);
  return {negative, percent};
}

// Collects a number's digits. Those past the 38th are kept as text, to round them correctly.
class DigitRun {
 public:
  std::size_t take_from(std::string_view& text) {
    std::size_t count = 0;
    for (; count < text.size() && is_digit(text[count]); ++count) {
      if (value_ < wide_powers_of_ten[most_decimal_digits - 1]) {
        value_ = 10 * value_ + (text[count] - '0');
      } else {
        excess_ += text[count];
      }
    }
    text.remove_prefix(count);
    return count;
  }

  // Nothing if no double holds it.
  std::optional<ParsedNumber> at_scale(std::int64_t scale) const {
    constexpr std::int64_t surely_a_double = 260;
    if (excess_.empty() && std::abs(scale) < surely_a_double)
      return ParsedNumber{{value_, static_cast<std::int32_t>(scale)}};
    const std::string text = fmt::format("{}{}e{}", value_, excess_, -scale);
    double real = 0;
    fast_float::from_chars(text.data(), text.data() + text.size(), real);
    if (!std::isfinite(real)) return std::nullopt;
    return ParsedNumber{.value = Decimal::of(real), .is_float = true};
  }

 private:
  Int128 value_ = 0;
  std::string excess_;
};

bool is_infinity(std::string_view text) {
  if (text.size() != 3 && text.size() != 8) return false;
  const std::string word = ascii_lower(text);
  return word == "inf" || word == "infinity";
}

}  // namespace

bool parse_long_plain(std::string_view text, char mark, PlainNumber& number) {
  number = {};
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  std::uint64_t digits = 0;  // which may overflow
  const auto take_digits = [&] {
    const std::size_t before = text.size();
    for (std::size_t count = 8; count == 8 && !text.empty(); text.remove_prefix(count)) {
      const std::uint64_t word = load_short(text.substr(0, 8))[0] ^ 0x3030303030303030;
      count = std::min(static_cast<std::size_t>(std::countr_zero(non_digits_in(word))) / 8,
                       text.size());
      if (count > 0)
        digits = digits * static_cast<std::uint64_t>(powers_of_ten[count]) +
                 value_of_digits(word << (64 - 8 * count));
    }
    return static_cast<std::uint32_t>(before - text.size());
  };
  number.whole_digits = take_digits();
  if (!text.empty()) {
    if (text[0] != mark || mark == 0) return false;
    text.remove_prefix(1);
    number.scale = take_digits();
    if (!text.empty() || number.scale == 0) return false;
  }
  number.digits = static_cast<std::int64_t>(is_negative ? 0 - digits : digits);
  return number.whole_digits > 0 && number.whole_digits + number.scale < powers_of_ten.size();
}

std::optional<ParsedNumber> parse_decimal(std::string_view text, bool decimal_comma) {
  const char mark = decimal_comma ? ',' : '.';
  if (PlainNumber plain; parse_plain(text, mark, plain)) {
    return ParsedNumber{{plain.digits, static_cast<std::int32_t>(plain.scale)},
                        plain.scale == 0,
                        false,
                        is_padded(text, plain)};
  }

  const std::size_t bare_size = text.size() - (text.starts_with('-') ? 1 : 0);
  const Adornments adornments = take_adornments(text);
  if (text.empty()) return std::nullopt;
  if (is_letter(text[0])) {
    if (!is_infinity(text)) return std::nullopt;
    return ParsedNumber{{adornments.negative ? -1 : 1, Decimal::not_finite}, false, true};
  }
  const bool is_adorned =
      text.size() != bare_size || (text.size() > 1 && text[0] == '0' && is_digit(text[1]));

  DigitRun digits;
  const bool may_have_groups = text[0] != '0';
  const std::size_t leading = digits.take_from(text);
  if (leading >= 1 && leading <= 3 && may_have_groups) {
    while (take_prefix(text, {decimal_comma ? "." : ",", " ", "'", "\u00a0", "\u202f", "\u2019"})) {
      if (digits.take_from(text) != 3) return std::nullopt;
    }
  }
  const bool is_integer = text.empty() && !adornments.percent;
  const std::size_t fraction = take_prefix(text, {{&mark, 1}}) ? digits.take_from(text) : 0;
  if (leading + fraction == 0) return std::nullopt;
  const bool has_exponent = take_prefix(text, {"e+", "E+", "e", "E"});
  const auto exponent = has_exponent ? parse_exactly<std::int16_t>(text) : std::int16_t{0};
  if (!exponent || (!has_exponent && !text.empty())) return std::nullopt;

  auto number = digits.at_scale(static_cast<std::int64_t>(fraction) - *exponent +
                                (adornments.percent ? 2 : 0));
  if (!number) return std::nullopt;
  if (adornments.negative) number->value.digits = -number->value.digits;
  number->is_integer = is_integer;
  number->is_float |= has_exponent;
  number->is_adorned = is_adorned;
  return number;
}

}  // namespace rankfold::detail
