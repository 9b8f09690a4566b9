// Arithmetic on 128-bit decimals. A double becomes the shortest decimal that reads back as it
// (Dragonbox, through fmt).

#include "rankfold/columns/decimal.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rankfold::detail {
namespace {

template <class Float>
Decimal shortest_decimal(Float real) {
  if (!std::isfinite(real))
    return {std::isnan(real) ? 0 : (real < 0 ? -1 : 1), Decimal::not_finite};
  if (real == 0) return {};
  // What fmt prints numbers with. Printing and parsing them takes five times as long.
  const auto shortest = fmt::detail::dragonbox::to_decimal(std::abs(real));
  const auto digits = static_cast<std::int64_t>(shortest.significand);
  return {real < 0 ? -digits : digits, -shortest.exponent};
}

// -inf, what is finite, inf and NaN.
int rank_among_specials(const Decimal& number) {
  return number.is_finite() ? 0 : (number.digits == 0 ? 2 : static_cast<int>(number.digits));
}

template <class T>
int order_of(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

}  // namespace

Decimal Decimal::of(double real) { return shortest_decimal(real); }
Decimal Decimal::of(float real) { return shortest_decimal(real); }

double Decimal::to_double() const {
  constexpr Int128 exact = Int128{1} << 53U;
  if (static_cast<std::uint32_t>(scale) < powers_of_ten.size() && digits <= exact &&
      digits >= -exact) {
    return static_cast<double>(static_cast<std::int64_t>(digits)) /
           static_cast<double>(powers_of_ten[static_cast<std::size_t>(scale)]);
  }
  if (!is_finite()) return digits == 0 ? NAN : (digits < 0 ? -HUGE_VAL : HUGE_VAL);
  std::array<char, 64> text;
  double real = 0;
  fast_float::from_chars(text.data(),
                         fmt::format_to(text.data(), FMT_COMPILE("{}e{}"), digits, -scale), real);
  return real;
}

Decimal Decimal::trimmed() const {
  if (!is_finite()) return *this;
  if (digits == 0) return {};
  Decimal rest = *this;
  for (; !rest.is_short() && rest.scale > 0 && rest.digits % 10 == 0; --rest.scale)
    rest.digits /= 10;
  if (!rest.is_short()) return rest;
  auto narrow_digits = static_cast<std::int64_t>(rest.digits);
  for (; rest.scale > 0 && narrow_digits % 10 == 0; --rest.scale) narrow_digits /= 10;
  return {narrow_digits, rest.scale};
}

std::optional<Int128> Decimal::at_scale(std::int32_t wanted) const {
  if (!is_finite()) return std::nullopt;
  if (wanted == scale || digits == 0) return digits;
  if (std::abs(wanted - scale) > most_decimal_digits) return std::nullopt;
  const Int128 factor = wide_powers_of_ten[static_cast<std::size_t>(std::abs(wanted - scale))];
  if (wanted < scale) return digits % factor == 0 ? std::optional(digits / factor) : std::nullopt;
  Int128 scaled = 0;
  return __builtin_mul_overflow(digits, factor, &scaled) ? std::nullopt : std::optional(scaled);
}

Int128 Decimal::floor_at_scale(std::int32_t wanted) const {
  if (wanted >= scale) return at_scale(wanted).value_or(0);
  if (scale - wanted > most_decimal_digits) return digits < 0 ? -1 : 0;
  return divide_down(digits, wide_powers_of_ten[static_cast<std::size_t>(scale - wanted)]);
}

Decimal Decimal::rounded(std::int32_t most_scale) const {
  if (!is_finite() || scale <= most_scale) return *this;
  if (scale - most_scale > most_decimal_digits) return {};
  const Int128 unit = wide_powers_of_ten[static_cast<std::size_t>(scale - most_scale)];
  return {(digits + (digits < 0 ? -unit : unit) / 2) / unit, most_scale};
}

int compare(const Decimal& a, const Decimal& b) {
  if (!a.is_finite() || !b.is_finite())
    return order_of(rank_among_specials(a), rank_among_specials(b));
  if (a.scale == b.scale) return order_of(a.digits, b.digits);
  if (a.scale > b.scale) return -compare(b, a);
  const auto finer = a.at_scale(b.scale);
  return finer ? order_of(*finer, b.digits) : order_of(a.digits, Int128{0});
}

int compare(double a, double b) {
  return std::isunordered(a, b) ? order_of(std::isnan(a), std::isnan(b)) : order_of(a, b);
}

int count_digits(Int128 digits) {
  return static_cast<int>(
      std::ranges::upper_bound(wide_powers_of_ten, digits < 0 ? -digits : digits) -
      wide_powers_of_ten.begin());
}

}  // namespace rankfold::detail
