// Casts, and the conversions that functions and operators make without being asked.

#include <cmath>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/expression/binder.h"
#include "rankfold/expression/evaluator.h"

namespace rankfold::detail {
namespace {

ColumnSpec open_number() { return {.type = widest_type(Family::number), .style = Style::shortest}; }
ColumnSpec timestamp_spec(std::uint8_t scale, bool is_utc) {
  return {.type = {TypeId::timestamp, 0, std::max<std::uint8_t>(scale, 6), is_utc}};
}

bool has_no_type(const Expr& given) {
  return given.spec.type.id == TypeId::null && given.spec.storage == Storage::native;
}

Expr retyped(Expr given, ColumnSpec to) {
  if (given.spec.type == to.type && given.spec.style == to.style) return given;
  return folded(call("to same", exprs_of(std::move(given)), std::move(to)));
}

Expr conversion(const char* function, std::vector<Expr> arguments, ColumnSpec to, bool is_tried) {
  Expr made = call(function, std::move(arguments), std::move(to));
  made.ignores_faults = is_tried;
  return folded(std::move(made));
}

ColumnSpec common_number(const ColumnSpec& a, const ColumnSpec& b) {
  if (a.type.id == TypeId::real || b.type.id == TypeId::real) return {.type = Type::real()};
  if (a.type.id <= TypeId::integer && b.type.id <= TypeId::integer)
    return {.type = std::max(a.type.precision, b.type.precision) > Type::int64_digits
                        ? Type{TypeId::integer, most_decimal_digits}
                        : Type::integer()};
  return {.type = {TypeId::decimal, most_decimal_digits, std::max(a.type.scale, b.type.scale)},
          .style = a.has_open_scale() || b.has_open_scale() ? Style::shortest : Style::to_scale};
}

ColumnSpec common_of(const ColumnSpec& a, const ColumnSpec& b) {
  const Family family = std::max(a.type.family(), b.type.family());
  if (a.type.id == TypeId::null || b.type.id == TypeId::null)
    return a.type.id == TypeId::null ? b : a;
  if (family == Family::number) return common_number(a, b);
  if (a.type.is_nested() || b.type.is_nested()
          ? a.type != b.type
          : a.type.family() != b.type.family() && family != Family::text)
    throw UsageError(a.type.full_name() + " and " + b.type.full_name() +
                     " have no type in common; cast one of them");
  return {.type = common_type(a.type, b.type)};
}

}  // namespace

// Cells that would lose something as values, such as 007, are text.
ColumnSpec ExpressionBinder::spec_of_values(const Expr& given) {
  if (given.spec.storage == Storage::native) return spec_of_result(given);
  const Family family = scope_.family_of(given);
  if (family == Family::text) return {};
  const ColumnSpec typed = scope_.typed(given);
  if (typed.is_written_as_text || typed.type.family() != family) return {};
  if (family == Family::number) return open_number();
  return {.type = family == Family::duration ? widest_type(family) : typed.type};
}

ColumnSpec ExpressionBinder::common_spec(std::span<const Expr> given) {
  ColumnSpec common{.type = {TypeId::null}};
  const bool has_values =
      std::ranges::any_of(given, [](const Expr& one) { return !one.spec.holds_bytes(); });
  for (const Expr& one : given) {
    if (one.is_quoted()) continue;
    ColumnSpec own = spec_of_values(one);
    if (has_values && own.holds_bytes() && one.spec.storage != Storage::native &&
        scope_.family_of(one) == Family::number)
      own = open_number();
    common = common_of(common, own);
  }
  for (const Expr& one : given) {
    if (!one.is_quoted()) continue;
    const auto value =
        common.holds_bytes() ? std::nullopt : value_in(one.text(), common.type.family(), {});
    if (!value) return common_of(common, {});
    if (common.type.family() == Family::number && value->scale > common.type.scale)
      common = common_number(common, as_number(one).spec);
  }
  return common;
}

Expr ExpressionBinder::converted(Expr given, const ColumnSpec& to) {
  if (given.is_null() || has_no_type(given) || to.type.id == TypeId::null) return null_constant(to);
  if (to.holds_bytes()) {
    if (to.type.is_nested() ||
        (given.spec.storage == Storage::native && given.spec.type == to.type))
      return given;
    return folded(call("text", exprs_of(scope_.with_nulls(given)), to));
  }
  const Family family = to.type.family();
  if (given.is_quoted()) given = constant(value_in(given.text(), family, {}).value(), family);
  if (given.spec.holds_bytes()) {
    // Where no word has been seen, one that comes changes the type, and the query starts again.
    const bool has_no_words = spec_of_values(given).type.family() == family;
    given = scope_.values_of(given, family,
                             has_no_words ? Strictness::unambiguous : Strictness::strict, "");
    if (to.type.id != TypeId::real) given.spec = to;
  }
  if (to.type.id != TypeId::real || given.spec.type == to.type)
    return retyped(std::move(given), to);
  if (given.spec.type.id == TypeId::boolean)
    given = retyped(std::move(given), {.type = Type::integer()});
  return folded(call("cast", exprs_of(std::move(given)), to));
}

Expr ExpressionBinder::as_value(Expr given) {
  if (given.spec.storage == Storage::native) return given;
  const ColumnSpec spec = spec_of_values(given);
  return converted(std::move(given), spec);
}

Expr ExpressionBinder::as_number(Expr given) {
  if (given.is_null() || has_no_type(given)) {
    return null_constant(given.spec.type.family() == Family::number
                             ? given.spec
                             : ColumnSpec{.type = Type::integer()});
  }
  if (given.is_quoted()) {
    const auto value = value_in(given.text(), Family::number, {});
    if (!value) refuse_type(given, "a number");
    if (value->scale < 0 || value->scale > most_decimal_digits)
      return constant(to_floats(column_of(*value)), {.type = Type::real()});
    const Type exact{TypeId::decimal, most_decimal_digits, static_cast<std::uint8_t>(value->scale)};
    return constant(column_of(*value),
                    {.type = value->scale == 0 && value->is_short() ? Type::integer() : exact,
                     .style = Style::to_scale});
  }
  if (given.spec.type.family() == Family::number && given.spec.storage == Storage::native)
    return given;
  if (!given.spec.holds_bytes() || given.spec.type.is_nested()) refuse_type(given, "a number");
  Expr numbers = scope_.values_of(given, Family::number, Strictness::strict, "");
  numbers.spec.style = Style::shortest;
  return numbers;
}

// A time that comes from cells is a timestamp here, whatever they are.
Expr ExpressionBinder::as_time(Expr given, const std::string& zone) {
  if (given.is_null() || has_no_type(given))
    return null_constant(given.spec.type.family() >= Family::time && !given.spec.holds_bytes()
                             ? given.spec
                             : timestamp_spec(6, false));
  Family family = given.spec.holds_bytes() ? scope_.likely_family(given) : given.spec.type.family();
  if (given.is_quoted()) {
    family = value_in(given.text(), Family::duration, {}) && !all_digits(given.text())
                 ? Family::duration
                 : Family::time;
    const auto value = value_in(given.text(), family, {});
    if (!value) refuse_type(given, "a time");
    Expr known = constant(*value, family);
    if (family == Family::time)
      known.spec = timestamp_spec(6, times_in(given.text()).time.absolute);
    given = std::move(known);
  }
  if (given.spec.type.is_nested() || (!given.spec.holds_bytes() && family < Family::time))
    refuse_type(given,
                family == Family::number ? "a time, such as to_timestamp(seconds)," : "a time");
  return folded(scope_.values_of(given, family == Family::duration ? family : Family::time,
                                 Strictness::strict, zone));
}

Expr ExpressionBinder::with_exact_type(Expr times, const Expr& cells, const std::string& zone) {
  if (times.function != "parse" || times.spec.type.family() != Family::time) return times;
  const Type found = cells.spec.holds_bytes() ? scope_.typed(cells).type : cells.spec.type;
  times.spec.type = found.family() == Family::time ? found : timestamp_spec(6, false).type;
  times.spec.type.is_utc &= zone.empty();
  return times;
}

Expr ExpressionBinder::as_quantity(Expr given) {
  const Family family = given.spec.holds_bytes() && !given.is_constant()
                            ? scope_.likely_family(given)
                            : given.spec.type.family();
  if (family != Family::time && family != Family::duration) return as_number(std::move(given));
  return with_exact_type(as_time(given, ""), given, "");
}

bool ExpressionBinder::has_no_values(const Expr& given) {
  return has_no_type(given) ||
         (given.spec.storage != Storage::native && scope_.likely_family(given) == Family::none);
}

Expr ExpressionBinder::as_boolean(Expr given) {
  const ColumnSpec truth{.type = {TypeId::boolean}};
  if (given.is_null() || has_no_type(given)) return null_constant(truth);
  if (given.spec.type.id == TypeId::boolean && given.spec.storage == Storage::native) return given;
  if (!given.spec.holds_bytes() || given.spec.type.is_nested()) refuse_type(given, "a condition");
  Expr truths = conversion("to truth", exprs_of(as_text(given)), truth, false);
  if (given.is_quoted() && !truths.is_constant()) refuse_type(given, "a condition");
  return truths;
}

Expr ExpressionBinder::as_item(Expr given) {
  if (given.spec.storage == Storage::json && !scope_.has_only_integers(given))
    return retyped(std::move(given), {.type = {TypeId::json}});
  given = as_value(std::move(given));
  const Type type = given.spec.type;
  if (type == Type{TypeId::integer, most_decimal_digits})
    return retyped(std::move(given), {.type = widest_type(Family::number)});
  if (!given.spec.has_open_scale()) return given;
  const bool is_whole = type.scale == 0 && scope_.has_only_integers(given).value_or(false);
  return cast_to_number(std::move(given), is_whole ? "bigint" : "double", {}, false);
}

// A cell may hold a list as JSON.
Expr ExpressionBinder::as_list(Expr given) {
  if (given.spec.type.id == TypeId::list && given.spec.storage == Storage::native) return given;
  const ColumnSpec list{.type = list_of({.type = {TypeId::json}})};
  if (given.is_null() || has_no_type(given)) return null_constant(list);
  if (!given.spec.holds_bytes() || given.spec.type.is_nested()) refuse_type(given, "a list");
  return call("list of json", exprs_of(as_text(scope_.with_nulls(given))), list);
}

Expr ExpressionBinder::bind_cast(const ParsedExpression& node) {
  Expr given = bind(node.arguments[0]);
  const std::string& type = node.arguments[1].text;
  const bool is_tried = node.text == "try_cast";
  if (type == "varchar")
    return given.is_null() ? null_constant({})
                           : folded(call("text", exprs_of(std::move(given)), {}));
  if (given.spec.type.is_nested()) refuse_type(given, "a value that can be cast");
  if (type.starts_with("time") || type == "date" || type == "interval")
    return cast_to_time(given, type, is_tried);
  if (type != "boolean")
    return cast_to_number(std::move(given), type, Nodes(node.arguments).subspan(2), is_tried);
  if (scope_.likely_family(given) == Family::number)
    return negation(comparison("=", std::move(given), constant(0)));
  Expr truths = is_tried && given.is_quoted()
                    ? conversion("to truth", {given}, {.type = {TypeId::boolean}}, true)
                    : as_boolean(given);
  truths.ignores_faults |= is_tried && given.spec.holds_bytes();
  return truths;
}

Expr ExpressionBinder::cast_to_number(Expr given, const std::string& type, Nodes digits,
                                      bool is_tried) {
  if (scope_.likely_family(given) == Family::boolean)
    given = retyped(as_boolean(std::move(given)), {.type = Type::integer()});
  std::optional<Expr> is_nan;  // in a text file, that is a mark for null
  if (given.spec.holds_bytes() && !given.is_null()) {
    if (type == "double" && given.spec.storage == Storage::native)
      is_nan = folded(
          predicate("in", exprs_of(given, constant("nan"), constant("NaN"), constant("NAN"))));
    given = scope_.values_of(given, Family::number,
                             is_tried ? Strictness::unambiguous : Strictness::strict, "");
    given.spec.style = Style::shortest;
    given = folded(std::move(given));
  }
  given = as_number(std::move(given));
  if (type == "double") {
    const ColumnSpec real{.type = Type::real()};
    Expr floats = converted(std::move(given), real);
    if (!is_nan) return floats;
    return folded(
        call("case",
             exprs_of(std::move(*is_nan), constant(to_floats(column_of(Decimal::of(NAN))), real),
                      std::move(floats)),
             real));
  }
  ColumnSpec to{.type = type == "hugeint" ? Type{TypeId::integer, most_decimal_digits}
                                          : Type::integer()};
  Int128 most = type == "tinyint"    ? INT8_MAX
                : type == "smallint" ? INT16_MAX
                : type == "integer"  ? INT32_MAX
                                     : INT64_MAX;
  if (type == "hugeint") most = wide_powers_of_ten[most_decimal_digits] - 1;
  if (type == "decimal") {
    const std::uint64_t precision = digits.empty() ? 18 : bind_count(digits[0]);
    const std::uint64_t scale =
        digits.empty() ? 3 : (digits.size() > 1 ? bind_count(digits[1]) : 0);
    if (precision < 1 || precision > most_decimal_digits || scale > precision || digits.size() > 2)
      throw UsageError(
          "a decimal has 1 to 38 digits, of which some are its fraction, as in DECIMAL(10, 2)");
    to = {.type = {TypeId::decimal, static_cast<std::uint8_t>(precision),
                   static_cast<std::uint8_t>(scale)},
          .style = Style::to_scale};
    most = wide_powers_of_ten[precision] - 1;
  }
  return conversion("to exact", exprs_of(std::move(given), constant({most}, Family::number)),
                    std::move(to), is_tried);
}

Expr ExpressionBinder::cast_to_time(const Expr& given, const std::string& type, bool is_tried) {
  const bool is_duration = type == "interval" || type == "time";
  const ColumnSpec to =
      type == "date" ? ColumnSpec{.type = {TypeId::date}}
      : is_duration  ? ColumnSpec{.type = {type == "time" ? TypeId::time : TypeId::interval, 0, 6}}
                     : timestamp_spec(given.spec.holds_bytes() ? 6 : given.spec.type.scale,
                                     type == "timestamptz");
  if (given.is_null() || has_no_type(given)) return null_constant(to);
  if (auto words =
          type == "interval" && given.is_quoted() ? interval_in(given.text()) : std::nullopt)
    return std::move(*words);
  Family family = given.spec.type.family();
  if (given.spec.holds_bytes()) {
    const bool has_dates =
        type == "time" && (given.is_quoted() ? times_in(given.text()).candidates != 0
                                             : scope_.likely_family(given) == Family::time);
    family = is_duration && !has_dates ? Family::duration : Family::time;
  }
  if (family < Family::time || (type != "time" && family != to.type.family()))
    refuse_type(given, family == Family::number ? "a time, such as to_timestamp(seconds),"
                                                : "a value that can be a " + type);
  const bool is_quoted = given.is_quoted();
  const bool was_date = given.spec.type.id == TypeId::date;
  Expr times =
      scope_.values_of(given, family, is_tried ? Strictness::unambiguous : Strictness::strict,
                       type == "timestamptz" || grammar_ == Grammar::condition ? "" : scope_.zone);
  if (times.function == "parse") times.ignores_faults = is_tried && is_quoted;
  times = folded(std::move(times));
  if (is_quoted && !times.is_constant()) refuse_type(given, "a value that can be a " + type);
  if (type == "date" && !was_date)
    return folded(call("date_trunc", exprs_of(constant("day"), std::move(times)), to));
  return type == "time" ? conversion("to clock", exprs_of(std::move(times)), to, false)
                        : retyped(std::move(times), to);
}

}  // namespace rankfold::detail
