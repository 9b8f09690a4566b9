#pragma once

// The one form in which exact values are held: integers, decimals, and times as seconds.

#include <array>
#include <cstdint>
#include <optional>

#include "rankfold/base/public/integers.h"

namespace rankfold::detail {

inline constexpr int most_decimal_digits = 38;

inline constexpr auto powers_of_ten = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

inline constexpr auto wide_powers_of_ten = [] {
  std::array<Int128, most_decimal_digits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

// digits / 10^scale. The scale may be negative, so every double has one for its shortest decimal
// form.
struct Decimal {
  // With this scale, digits of 1 and -1 are the infinities, and 0 is NaN.
  static constexpr std::int32_t not_finite = 1 << 20;

  Int128 digits = 0;
  std::int32_t scale = 0;

  static Decimal of(double real);  // by its shortest decimal form, so 0.1 is a tenth
  static Decimal of(float real);

  bool is_finite() const { return scale != not_finite; }
  bool is_short() const { return digits == static_cast<std::int64_t>(digits); }
  double to_double() const;  // the nearest
  Decimal trimmed() const;   // without zeros at the end of its fraction

  // Its digits at another scale. Nothing if that would round, or overflow.
  std::optional<Int128> at_scale(std::int32_t wanted) const;
  // The same, rounded down. It must be finite, and the result must fit.
  Int128 floor_at_scale(std::int32_t wanted) const;
  Decimal rounded(std::int32_t most_scale) const;  // a half goes away from 0
};

// Below, at or above 0. NaN equals itself, and follows all else.
int compare(const Decimal& a, const Decimal& b);
int compare(double a, double b);

int count_digits(Int128 digits);  // of its magnitude; 0 has none

template <class Integer>
constexpr Integer divide_down(Integer above, Integer below) {
  return above / below - (above % below < 0 ? 1 : 0);
}

}  // namespace rankfold::detail
