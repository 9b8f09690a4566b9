// The types of sums and products, of numbers and of times.
//
// An interval is a number of seconds. One with months is the call months(count, seconds), which no
// kernel has: it must be added to a time before the binder is done.

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/parse_number.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/expression/binder.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/expression/functions/periods.h"

namespace rankfold::detail {
namespace {

ColumnSpec interval_spec(std::uint8_t scale = 6) {
  return {.type = {TypeId::interval, 0, std::max<std::uint8_t>(scale, 6)}};
}
Expr seconds_constant(const Decimal& seconds) {
  return constant(column_of(seconds), interval_spec());
}

Expr operation(const std::string& sign, Expr left, Expr right, ColumnSpec result) {
  return folded(call(sign, exprs_of(std::move(left), std::move(right)), std::move(result)));
}

Expr with_months(Expr months, Expr seconds) {
  if (months.is_constant() && !months.is_null() && months.value->decimal_at(0).digits == 0)
    return seconds;
  return call("months", exprs_of(std::move(months), std::move(seconds)), interval_spec());
}

bool is_of(const Expr& values, Family family) { return values.spec.type.family() == family; }

}  // namespace

std::optional<Expr> interval_in(std::string_view text) {
  Int128 months = 0;
  Int128 microseconds = 0;
  if (trim(text).empty()) return std::nullopt;
  while (!(text = trim(text)).empty()) {
    const std::string_view count =
        take_while(text, [](char c) { return !is_space(c) && !is_letter(c); });
    const std::string_view name = take_while(text = trim(text), is_letter);
    const auto clock = name.empty() ? parse_duration(count) : std::nullopt;
    const auto number = clock ? ParsedNumber{clock->seconds} : parse_decimal(count, false);
    const TimeUnit* const unit = find_time_unit(clock ? "second" : name);
    if (!number || unit == nullptr || !(std::abs(number->value.to_double()) < 1e12) ||
        (unit->months > 0 && !number->is_integer))
      return std::nullopt;
    months += number->value.floor_at_scale(0) * unit->months;
    microseconds +=
        Decimal{number->value.floor_at_scale(12) * unit->seconds.digits, 12 + unit->seconds.scale}
            .rounded(6)
            .digits;
  }
  if (!Decimal{microseconds}.is_short() || !Decimal{months}.is_short()) return std::nullopt;
  return with_months(constant(static_cast<std::int64_t>(months)),
                     seconds_constant(Decimal{microseconds, 6}.trimmed()));
}

Expr ExpressionBinder::bind_interval(const ParsedExpression& node) {
  if (node.arguments.empty()) throw UsageError("an interval is written like INTERVAL 5 MINUTE");
  Expr count = bind(node.arguments[0]);
  if (node.arguments.size() == 1) {
    if (auto length = count.is_quoted() ? interval_in(count.text()) : std::nullopt)
      return std::move(*length);
    throw UsageError("an interval is written like INTERVAL 5 MINUTE or INTERVAL '1 day 2 hours'");
  }
  const TimeUnit* const unit = find_time_unit(node.arguments[1].text);
  if (unit == nullptr) throw UsageError("this is no unit of time");
  count = as_number(std::move(count));
  if (count.spec.type.id != TypeId::integer) {  // its fraction is cut off
    Expr fraction = number_arithmetic("%", count, constant(1));
    count = as_parameter(number_arithmetic("-", std::move(count), std::move(fraction)), "integer",
                         false);
  }
  if (unit->months == 0)
    return operation("*", seconds_constant(unit->seconds), std::move(count), interval_spec());
  return with_months(number_arithmetic("*", std::move(count), constant(unit->months)),
                     seconds_constant({}));
}

Expr ExpressionBinder::arithmetic(const std::string& sign, Expr left, Expr right) {
  if (has_no_values(left) || has_no_values(right)) return null_constant();
  const auto is_open = [](const Expr& side) {
    return side.is_quoted() || (side.is_null() && side.spec.holds_bytes());
  };
  for (Expr* const side : {&left, &right}) {
    if (!is_open(*side) && side->function != "months") *side = as_quantity(std::move(*side));
  }
  for (const auto& [side, other] : {std::pair{&left, &right}, {&right, &left}}) {
    if (!is_open(*side)) continue;
    const bool is_timed = (sign == "+" || sign == "-") &&
                          (is_of(*other, Family::time) || is_of(*other, Family::duration));
    if (!is_timed || (other->spec.type.id == TypeId::date && side->is_quoted() &&
                      all_digits(side->text()) && side->text().size() < 8))
      *side = as_number(std::move(*side));
    else if (side->is_null())
      *side = null_constant(interval_spec());
    else
      *side = interval_in(side->text()) ? interval_in(side->text()).value()
                                        : as_time(std::move(*side), "");
  }
  return is_of(left, Family::number) && is_of(right, Family::number)
             ? number_arithmetic(sign, std::move(left), std::move(right))
             : time_arithmetic(sign, std::move(left), std::move(right));
}

Expr ExpressionBinder::number_arithmetic(const std::string& sign, Expr left, Expr right) {
  const auto is_whole = [this](const Expr& side) {
    if (!side.spec.has_open_scale() || side.spec.type.scale > 0)
      return side.spec.type.id == TypeId::integer;
    if (const auto known = scope_.has_only_integers(side)) return *known;
    throw UsageError(
        "// divides integers otherwise than fractions, so cast this to BIGINT or DOUBLE");
  };
  ColumnSpec result = common_spec(std::array{null_constant(left.spec), null_constant(right.spec)});
  if (sign == "/" || (sign == "//" && !(is_whole(left) && is_whole(right))))
    result = {.type = Type::real()};
  if (sign == "*" && result.type.id == TypeId::decimal) {
    const int scale = left.spec.type.scale + right.spec.type.scale;
    result.type.scale = static_cast<std::uint8_t>(std::min(scale, most_decimal_digits));
    if (scale > most_decimal_digits) result.style = Style::shortest;
  }
  return operation(sign, std::move(left), std::move(right), std::move(result));
}

Expr ExpressionBinder::time_arithmetic(const std::string& sign, Expr left, Expr right) {
  // In a sum or a product, a time comes first and a number last.
  const auto place_of = [](const Expr& side) {
    return is_of(side, Family::time)           ? 0
           : side.spec.type.id == TypeId::time ? 1
           : is_of(side, Family::duration)     ? 2
                                               : 3;
  };
  if ((sign == "+" || sign == "*") && place_of(left) > place_of(right)) std::swap(left, right);
  const Type a = left.spec.type;
  const Type b = right.spec.type;
  const bool adds = sign == "+" || sign == "-";
  const std::uint8_t scale =
      std::max({is_of(left, Family::number) ? std::uint8_t{0} : a.scale,
                is_of(right, Family::number) ? std::uint8_t{0} : b.scale, std::uint8_t{6}});
  const ColumnSpec later{.type = {TypeId::timestamp, 0, scale, a.is_utc}};

  if (left.function == "months" || right.function == "months") {
    if (sign == "*" && b.id == TypeId::integer)
      return with_months(number_arithmetic(sign, left.arguments[0], right),
                         operation(sign, left.arguments[1], right, interval_spec()));
    if (!adds || !is_of(left, Family::time))
      throw UsageError(
          "months and years have no fixed length, so they can only be added to a time");
    Expr moved = operation(
        "add months", std::move(left),
        number_arithmetic("*", right.arguments[0], constant(sign == "+" ? 1 : -1)), later);
    return operation(sign, std::move(moved), right.arguments[1], later);
  }
  if (adds && is_of(left, Family::time) && is_of(right, Family::duration))
    return operation(sign, std::move(left), std::move(right), later);
  if (adds && a.id == TypeId::date && is_of(right, Family::number)) {
    Expr seconds = operation("*", seconds_constant({seconds_in_day}),
                             as_parameter(std::move(right), "integer", false), interval_spec());
    return operation(sign, std::move(left), std::move(seconds), {.type = a});
  }
  if (a.family() == b.family() && (sign == "-" || (sign == "+" && is_of(left, Family::duration)))) {
    Expr length = operation(sign, std::move(left), std::move(right), interval_spec(scale));
    if (a.id == TypeId::time && b.id == TypeId::interval)
      return cast_to_time(length, "time", false);
    if (a.id != TypeId::date || b.id != TypeId::date) return length;
    return operation("//", std::move(length), constant(seconds_in_day), {.type = Type::integer()});
  }
  if (is_of(left, Family::duration) && is_of(right, Family::duration) && sign == "/")
    return operation(sign, std::move(left), std::move(right), {.type = Type::real()});
  if (is_of(left, Family::duration) && is_of(right, Family::number) &&
      (sign == "*" || sign == "/")) {
    if (sign == "/" || b.id != TypeId::integer)
      right = converted(std::move(right), {.type = Type::real()});
    return operation(sign, std::move(left), std::move(right), interval_spec(scale));
  }
  throw UsageError(fmt::format("there is no {} {} {}{}", a.name(), sign, b.name(),
                               adds && is_of(right, Family::number)
                                   ? "; write a length of time like INTERVAL 5 MINUTE"
                                   : ""));
}

}  // namespace rankfold::detail
