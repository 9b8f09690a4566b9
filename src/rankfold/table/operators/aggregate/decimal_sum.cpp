// Exact sums of decimals: 128 bits where they do, and Boost.Multiprecision beyond that.

#include "rankfold/table/operators/aggregate/decimal_sum.h"

#include <fmt/compile.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/columns/text/value_text.h"
#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {
namespace {

using LongInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                  boost::multiprecision::et_off>;

LongInteger ten_to(std::int32_t exponent) {
  return pow(LongInteger(10), static_cast<unsigned>(exponent));
}

bool scale_up(Int128& units, std::int32_t digits) {
  Int128 scaled = units;
  for (; digits > 0 && scaled != 0; digits -= 18) {
    if (__builtin_mul_overflow(
            scaled, Int128{powers_of_ten[static_cast<std::size_t>(std::min(digits, 18))]}, &scaled))
      return false;
  }
  units = scaled;
  return true;
}

// To 64 bits, of which the last says whether any more follow, and then to the nearest double.
double quotient_of(LongInteger above, LongInteger below, int power_of_two = 0) {
  if (above == 0) return 0;
  const double sign = above < 0 ? -1 : 1;
  above = abs(above);
  const int shift = 62 + static_cast<int>(msb(below)) - static_cast<int>(msb(above));
  shift > 0 ? above <<= shift : below <<= -shift;
  LongInteger quotient;
  LongInteger rest;
  divide_qr(above, below, quotient, rest);
  return sign * std::ldexp(static_cast<double>(quotient.convert_to<std::uint64_t>() |
                                               (rest != 0 ? 1U : 0U)),
                           power_of_two - shift);
}

}  // namespace

struct DecimalSum::Long {
  LongInteger units;
  std::int32_t scale = 0;

  void add(const Long& other) {
    if (other.scale > scale) units *= ten_to(other.scale - scale);
    scale = std::max(scale, other.scale);
    units += other.scale == scale ? other.units : other.units * ten_to(scale - other.scale);
  }
};

void DecimalSum::DeleteLong::operator()(Long* number) const { delete number; }

bool DecimalSum::add_long(const Long& term) {
  const bool is_new = !rest_;
  if (is_new) rest_.reset(new Long);
  rest_->add(term);
  return is_new;
}

bool DecimalSum::add_slowly(Decimal term) {
  if (!term.is_finite()) {
    not_finite_ |=
        term.digits == 0 ? not_a_number : (term.digits > 0 ? plus_infinity : minus_infinity);
    return false;
  }
  constexpr std::int32_t finest = 40;  // one tiny term must not send all later ones the long way
  if (term.scale > scale_ && term.scale <= finest && scale_up(units_, term.scale - scale_))
    scale_ = static_cast<std::int16_t>(term.scale);
  if (term.scale > scale_ || !scale_up(term.digits, scale_ - term.scale))
    return add_long({term.digits, term.scale});
  if (Int128 sum = 0; !__builtin_add_overflow(units_, term.digits, &sum)) {
    units_ = sum;
    return false;
  }
  const Long full{units_, scale_};
  units_ = term.digits;
  return add_long(full);
}

bool DecimalSum::add_long_product(const Decimal& a, const Decimal& b) {
  if (!a.is_finite() || !b.is_finite()) return add_slowly({0, Decimal::not_finite});
  return add_long({LongInteger(a.digits) * LongInteger(b.digits), a.scale + b.scale});
}

DecimalSum::Long DecimalSum::total() const {
  Long all{units_, scale_};
  if (rest_) all.add(*rest_);
  return all;
}

void DecimalSum::encode(Bytes& out) const {
  const auto bits = static_cast<Uint128>(units_ < 0 ? ~units_ : units_);
  const bool is_wide = bits >> 64U != 0;
  out.append_varint(static_cast<std::uint64_t>(scale_) << 5U | std::uint64_t{not_finite_} << 3U |
                    (units_ < 0 ? 1U : 0U) | (is_wide ? 2U : 0U) | (rest_ ? 4U : 0U));
  out.append_varint(static_cast<std::uint64_t>(bits));
  if (is_wide) out.append_varint(static_cast<std::uint64_t>(bits >> 64U));
  if (!rest_) return;
  out.append_varint(static_cast<std::uint64_t>(rest_->scale));
  append_value<std::string>(out, rest_->units.str());
}

bool DecimalSum::add_encoded(const char*& at) {
  const std::uint64_t head = get_varint(at);
  Uint128 bits = get_varint(at);
  if ((head & 2U) != 0) bits |= Uint128{get_varint(at)} << 64U;
  const bool is_new_on_heap = add({static_cast<Int128>((head & 1U) != 0 ? ~bits : bits),
                                   static_cast<std::int32_t>(head >> 5U)});
  not_finite_ |= static_cast<std::uint8_t>(head >> 3U & 3U);
  if ((head & 4U) == 0) return is_new_on_heap;
  const auto scale = static_cast<std::int32_t>(get_varint(at));
  const std::string_view digits = ValueReader(at).text();
  at = digits.data() + digits.size();
  return add_long({LongInteger(std::string(digits)), scale}) || is_new_on_heap;
}

std::optional<Decimal> DecimalSum::exactly() const {
  if (not_finite_ != 0) return Decimal::of(divided_by(1));
  Decimal sum{units_, scale_};
  if (rest_) {
    Long all = total();
    for (; all.scale > 0 && all.units % 10 == 0; --all.scale) all.units /= 10;
    if (abs(all.units) >= ten_to(most_decimal_digits)) return std::nullopt;
    sum = {all.units.convert_to<Int128>(), all.scale};
  }
  sum = sum.trimmed();
  return sum.scale <= most_decimal_digits &&
                 (sum.is_short() || count_digits(sum.digits) <= most_decimal_digits)
             ? std::optional(sum)
             : std::nullopt;
}

Decimal DecimalSum::exact_or_nearest() const {
  if (const auto exact = exactly()) return *exact;
  // More integers than there can be would be needed to reach that.
  constexpr double beyond_integers = 1e57;
  const double nearest = divided_by(1);
  if (std::abs(nearest) < beyond_integers && is_whole())
    throw Error("a sum overflows: an integer may have 38 digits");
  return Decimal::of(nearest);
}

bool DecimalSum::is_whole() const {
  const Long all = total();
  return all.units % ten_to(all.scale) == 0;
}

double DecimalSum::divided_by(std::uint64_t count) const {
  if (not_finite_ != 0)
    return not_finite_ == not_a_number ? NAN
                                       : (not_finite_ == plus_infinity ? INFINITY : -INFINITY);
  constexpr Int128 exact = Int128{1} << 53U;
  if (!rest_ && scale_ <= 18 && units_ < exact && units_ > -exact) {
    const Int128 below = Int128{count} * powers_of_ten[static_cast<std::size_t>(scale_)];
    if (below < exact)
      return static_cast<double>(static_cast<std::int64_t>(units_)) /
             static_cast<double>(static_cast<std::int64_t>(below));
  }
  const Long all = total();
  return quotient_of(all.units, count * ten_to(all.scale));
}

DecimalSum::Long DecimalSum::spread(const DecimalSum& x, const DecimalSum& y,
                                    std::uint64_t count) const {
  const std::array sums{x.total(), y.total()};
  Long all = total();
  all.units *= count;
  all.add({-sums[0].units * sums[1].units, sums[0].scale + sums[1].scale});
  return all;
}

double DecimalSum::variance(const DecimalSum& squares, std::uint64_t count) const {
  if (not_finite_ != 0) return NAN;
  const Long all = squares.spread(*this, *this, count);
  return quotient_of(all.units, LongInteger(count) * (count - 1) * ten_to(all.scale));
}

double DecimalSum::correlation(Moments x, Moments y, const DecimalSum& products,
                               std::uint64_t count) {
  const Long both = products.spread(*x[0], *y[0], count);
  const Long of_x = x[1]->spread(*x[0], *x[0], count);
  const Long of_y = y[1]->spread(*y[0], *y[0], count);
  if (products.not_finite_ != 0 || of_x.units == 0 || of_y.units == 0) return NAN;
  const double square = quotient_of(both.units * both.units * ten_to(of_x.scale + of_y.scale),
                                    of_x.units * of_y.units * ten_to(2 * both.scale));
  return both.units < 0 ? -std::sqrt(square) : std::sqrt(square);
}

double DecimalSum::standard_deviation(const DecimalSum& squares, std::uint64_t count) const {
  if (not_finite_ != 0) return NAN;
  const Long spread = squares.spread(*this, *this, count);
  if (spread.units == 0) return 0;
  // The variance may be beyond the range of a double where its root is not.
  const LongInteger below = LongInteger(count) * (count - 1) * ten_to(spread.scale);
  const int half = (static_cast<int>(msb(spread.units)) - static_cast<int>(msb(below))) / 2;
  return std::ldexp(std::sqrt(quotient_of(spread.units, below, -2 * half)), half);
}

}  // namespace rankfold::detail
