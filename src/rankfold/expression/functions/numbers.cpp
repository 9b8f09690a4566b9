// Arithmetic and rounding. Exact numbers take a tight loop over 64-bit digits, and a batch in which
// that overflows is done again in 128 bits.

#include <cmath>

#include "rankfold/columns/text/value_text.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"

namespace rankfold::detail {
namespace {

std::string shown_number(const Decimal& number) {
  Bytes text;
  append_shortest(text, number);
  return std::string(text.view());
}

// The digits of a result may be this far from 0.
Int128 greatest_digits(const Type& type, std::int32_t scale) {
  if (type.family() != Family::number) return Decimal{most_seconds}.at_scale(scale).value_or(0);
  const bool is_short = type.id == TypeId::integer && type.precision <= Type::int64_digits;
  return is_short ? INT64_MAX : wide_powers_of_ten[most_decimal_digits] - 1;
}

bool fits(const Decimal& number, const Type& type) {
  const Int128 most = greatest_digits(type, number.scale);
  return number.scale <= most_decimal_digits && number.digits <= most &&
         number.digits >= -most - (most == INT64_MAX ? 1 : 0);
}

[[noreturn]] void refuse_overflow(const std::string& what, const Type& type) {
  throw BadRecord(what + " overflows: " +
                  (type.family() != Family::number ? "it is past the range of times"
                   : greatest_digits(type, 0) == INT64_MAX
                       ? "a BIGINT has 64 bits; cast it to HUGEINT or DOUBLE"
                       : "an exact number has 38 digits; cast it to DOUBLE"));
}

// Each sign is a character, and d stands for //.
template <class T>
bool overflows(char sign, T a, T b, T& result) {
  if (sign == '+') return __builtin_add_overflow(a, b, &result);
  if (sign == '-') return __builtin_sub_overflow(a, b, &result);
  if (sign == '*') return __builtin_mul_overflow(a, b, &result);
  if (b == -1) return __builtin_mul_overflow(a, sign == 'd' ? b : 0, &result);
  result = b == 0 ? 0 : (sign == 'd' ? a / b : a % b);
  return b == 0;
}

double float_result(char sign, double a, double b) {
  if (sign == '+' || sign == '-') return sign == '+' ? a + b : a - b;
  return sign == '*' ? a * b : (sign == '%' ? std::fmod(a, b) : a / b);
}

std::optional<Decimal> exact_result(char sign, const Decimal& a, const Decimal& b,
                                    const Type& type) {
  const std::int32_t scale = std::max({a.scale, b.scale, 0});
  const auto left = a.at_scale(sign == '*' ? std::max(a.scale, 0) : scale);
  const auto right = b.at_scale(sign == '*' ? std::max(b.scale, 0) : scale);
  Decimal result{
      0, sign == '*' ? std::max(a.scale, 0) + std::max(b.scale, 0) : (sign == 'd' ? 0 : scale)};
  if (!left || !right || overflows(sign, *left, *right, result.digits) || !fits(result, type))
    return std::nullopt;
  return result;
}

// Null unless all of it fits.
template <char Sign>
ColumnPtr short_arithmetic(KernelArguments sides, const Type& type) {
  const Column& a = *sides[0];
  const Column& b = *sides[1];
  const std::int32_t finer = std::max(a.scale, b.scale);
  const std::int32_t scale = Sign == '*' ? a.scale + b.scale : (Sign == 'd' ? 0 : finer);
  if (a.physical != Physical::int64 || b.physical != Physical::int64 ||
      scale >= std::ssize(powers_of_ten))
    return nullptr;
  const auto unit_of = [&](const Column& side) {
    return powers_of_ten[static_cast<std::size_t>(Sign == '*' ? 0 : finer - side.scale)];
  };
  const auto results = std::make_shared<Column>(Physical::int64, rows_of(sides), scale);
  const std::span<std::int64_t> digits = results->values<std::int64_t>();
  bool failed = false;
  // Mostly a side is at the right scale already, or is one value.
  const auto scaled = [&](const Column& side, std::vector<std::int64_t>& copy) {
    if (unit_of(side) == 1) return side.integers().data();
    copy.resize(side.size());
    for (std::size_t row = 0; row < copy.size(); ++row)
      failed |= __builtin_mul_overflow(side.integers()[row], unit_of(side), &copy[row]);
    return std::as_const(copy).data();
  };
  std::array<std::vector<std::int64_t>, 2> copies;
  const std::int64_t* left = scaled(a, copies[0]);
  const std::int64_t* right = scaled(b, copies[1]);
  const std::array<std::size_t, 2> steps{a.size() > 1, b.size() > 1};
  for (std::int64_t& result : digits) {
    if (overflows(Sign, *left, *right, result)) return nullptr;
    left += steps[0];
    right += steps[1];
  }
  const auto is_in_range = [most = greatest_digits(type, scale)](std::int64_t one) {
    return one <= most && one >= -most;
  };
  if (failed || (type.family() != Family::number && !std::ranges::all_of(digits, is_in_range)))
    return nullptr;
  add_nulls_of(sides, *results);
  results->clear_under_nulls();
  return results;
}

template <char Sign>
Kernel arithmetic_with(const Expr& call) {
  const ColumnSpec& spec = call.spec;
  if (spec.type.id == TypeId::real) {
    return row_wise([](double a, double b) {
      return Sign == 'd' && b == 0 ? std::nullopt : std::optional(float_result(Sign, a, b));
    });
  }
  if (spec.type.id == TypeId::interval && call.arguments[1].spec.type.id == TypeId::real) {
    return row_wise([](double a, double b) {
      return Sign == '/' && b == 0 ? std::nullopt
                                   : std::optional(to_microseconds(float_result(Sign, a, b)));
    });
  }
  Kernel wide = row_wise([&call](const Decimal& a, const Decimal& b) -> std::optional<Decimal> {
    if ((Sign == 'd' || Sign == '%') && b.digits == 0 && b.is_finite()) return std::nullopt;
    const std::array trimmed{a.trimmed(), b.trimmed()};
    if (const auto exact = exact_result(Sign, trimmed[0], trimmed[1], call.spec.type)) return exact;
    // A text file's long fractions were mostly doubles when they were written.
    if (call.spec.has_open_scale() && (trimmed[0].scale != 0 || trimmed[1].scale != 0))
      return Decimal::of(float_result(Sign, a.to_double(), b.to_double()));
    refuse_overflow(shown_number(a) + " " + call.function + " " + shown_number(b), call.spec.type);
  });
  return [&spec, wide](KernelArguments sides, RowFaults& faults) {
    const ColumnPtr results = short_arithmetic<Sign>(sides, spec.type);
    return results ? results : wide(sides, faults);
  };
}

double rounded_float(double number, std::int64_t decimals) {
  const double unit = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const double result =
      decimals < 0 ? std::round(number / unit) * unit : std::round(number * unit) / unit;
  return std::isfinite(result) ? result : (decimals < 0 && std::isfinite(number) ? 0 : number);
}

}  // namespace

Kernel arithmetic_kernel(const Expr& call) {
  switch (call.function == "//" ? 'd' : call.function[0]) {
    case '+':
      return arithmetic_with<'+'>(call);
    case '-':
      return arithmetic_with<'-'>(call);
    case '*':
      return arithmetic_with<'*'>(call);
    case '/':
      return arithmetic_with<'/'>(call);
    case '%':
      return arithmetic_with<'%'>(call);
    default:
      return arithmetic_with<'d'>(call);
  }
}

Kernel to_exact_kernel(const Expr& call) {
  const Type& type = call.spec.type;
  const auto checked = [&type, most = call.arguments[1].value->decimal_at(0).digits](
                           const Decimal& number) {
    const auto digits = number.rounded(type.scale).at_scale(type.scale);
    if (digits && *digits <= most && *digits >= -most - (type.id == TypeId::integer ? 1 : 0))
      return Decimal{*digits, type.scale};
    throw BadRecord(shown_number(number) + " overflows the type of its cast, which holds up to " +
                    shown_number({most, type.scale}));
  };
  if (call.arguments[0].spec.type.id != TypeId::real)
    return row_wise([checked](const Decimal& number) { return checked(number); });
  return row_wise([checked, &type](double number) {
    const double digits = type.id == TypeId::integer
                              ? std::nearbyint(number)
                              : std::round(number * std::pow(10.0, type.scale));
    return checked(std::abs(digits) < 1e38 ? Decimal{static_cast<Int128>(digits), type.scale}
                                           : Decimal::of(number));
  });
}

ColumnSpec result_of_rounding(ResultArguments arguments) {
  ColumnSpec spec{.type = arguments[0].spec.type, .style = arguments[0].spec.style};
  if (spec.type.id != TypeId::decimal || spec.has_open_scale()) return spec;
  const bool is_known = arguments.size() == 1 || arguments[1].is_constant();
  const Int128 decimals =
      arguments.size() > 1 && is_known ? arguments[1].value->decimal_at(0).digits : 0;
  const Int128 scale =
      is_known ? std::clamp<Int128>(decimals, 0, spec.type.scale) : spec.type.scale;
  return {.type = {TypeId::decimal, most_decimal_digits, static_cast<std::uint8_t>(scale)},
          .style = Style::to_scale};
}

Kernel rounding_kernel(const Expr& call) {
  const Type& type = call.spec.type;
  const bool is_float = type.id == TypeId::real;
  if (call.function != "round") {
    const int sign = call.function == "floor" ? 1 : -1;
    if (is_float)
      return row_wise([sign](double number) { return sign * std::floor(sign * number); });
    return row_wise([sign](const Decimal& number) {
      if (!number.is_finite() || number.scale <= 0) return number;
      return Decimal{sign * Decimal{sign * number.digits, number.scale}.floor_at_scale(0)};
    });
  }
  if (is_float)
    return row_wise(
        [](double number, std::int64_t decimals) { return rounded_float(number, decimals); });
  return row_wise([&type](const Decimal& number, std::int64_t decimals) {
    const Decimal near =
        number.rounded(static_cast<std::int32_t>(std::clamp<std::int64_t>(decimals, -400, 400)));
    if (near.scale >= 0 || number.scale < 0) return near;
    const auto whole = near.at_scale(0);
    if (!whole || !fits({*whole}, type)) refuse_overflow("rounding " + shown_number(number), type);
    return Decimal{*whole};
  });
}

Kernel abs_kernel(const Expr& call) {
  const Type& type = call.spec.type;
  if (type.id == TypeId::real) return row_wise([](double number) { return std::abs(number); });
  return row_wise([&type](const Decimal& number) {
    if (number.digits == INT64_MIN && greatest_digits(type, 0) == INT64_MAX)
      refuse_overflow("abs(" + shown_number(number) + ")", type);
    return Decimal{number.digits < 0 ? -number.digits : number.digits, number.scale};
  });
}

double require_positive(double number) {
  if (number <= 0) throw BadRecord(shown_number(Decimal::of(number)) + " has no logarithm");
  return number;
}

Decimal to_microseconds(double seconds) {
  if (!(std::abs(seconds) <= most_seconds))
    refuse_overflow(shown_number(Decimal::of(seconds)) + " as seconds", {TypeId::timestamp});
  return {static_cast<std::int64_t>(std::nearbyint(seconds * 1e6)), 6};
}

}  // namespace rankfold::detail
