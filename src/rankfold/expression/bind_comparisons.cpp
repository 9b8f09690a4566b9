// Chooses the type in which each comparison is made. binder.h has the rules.

#include <map>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/expression/binder.h"
#include "rankfold/expression/evaluator.h"

namespace rankfold::detail {
namespace {

bool may_be_typed(std::string_view text, const Locale& locale) {
  const auto has_value = [&](Family family) { return value_in(text, family, locale).has_value(); };
  return std::ranges::any_of(
             std::array{Family::number, Family::time, Family::duration, Family::boolean},
             has_value) ||
         times_in(text).candidates != 0;
}

bool is_typed(Family family) { return family != Family::none && family != Family::text; }

// A float meets floats as the same float again, and exact numbers as it was written.
Expr exact_constant(const Expr& value) {
  return constant(value.value->decimal_at(0), value.spec.type.family());
}

Expr is_among(Expr values, std::vector<Expr> items) {
  const char* const function = items.size() == 1 ? "=" : "in";
  items.insert(items.begin(), std::move(values));
  return folded(predicate(function, std::move(items)));
}

// Where the cell is a word, `otherwise` counts.
Expr unless_word(Expr comparison, Expr otherwise) {
  return predicate("coalesce", exprs_of(std::move(comparison), std::move(otherwise)));
}

Expr unknown_truth() { return null_constant({.type = {TypeId::boolean}}); }

}  // namespace

Expr words_of(const Expr& cells) {
  const Expr text = as_text(cells);
  return call("null_if_missing", {text}, text.spec);
}

// It is read as the column's own cells are, or else in the usual way.
std::optional<Decimal> value_in(std::string_view quoted, Family family, const Locale& locale) {
  if (family == Family::time && quoted.size() == 4 && all_digits(quoted))
    return Decimal{Int128{seconds_in_day} * days_of({std::stoi(std::string(quoted)), 1, 1})};
  for (const Locale& one : {locale, Locale{.marks = point_only}}) {
    RowFaults faults;
    const ColumnPtr value = parse_column(
        column_of(quoted), {.storage = Storage::text, .locale = one}, {family}, faults);
    if (!value->is_null(0)) return value->decimal_at(0);
  }
  const auto length = family == Family::duration ? interval_in(quoted) : std::nullopt;
  return length && length->is_constant() ? std::optional(length->value->decimal_at(0))
                                         : std::nullopt;
}

// A condition reads a column of another type as it is printed, so that it can hold epoch seconds.
void ExpressionBinder::check_comparable(const Expr& left, const Expr& right) const {
  if (grammar_ != Grammar::sql) return;
  for (const Expr* const side : {&left, &right}) {
    if (side->spec.type.is_nested()) refuse_type(*side, "a value that can be compared");
  }
  if (left.spec.holds_bytes()) return;
  const Family family = left.spec.type.family();
  if (right.is_quoted() ? !value_in(right.text(), family, {}) && ascii_lower(right.text()) != "nan"
                        : !right.spec.holds_bytes() && right.spec.type.family() != family)
    refuse_type(right, "a value that can be compared with " + left.spec.type.name());
}

// The family by which a quoted value is compared with the cells.
Family ExpressionBinder::family_for(const Expr& cells, std::string_view quoted) {
  if (!may_be_typed(quoted, cells.spec.locale)) return Family::text;
  const Family family = scope_.family_of(cells);
  const bool is_text =
      family == Family::none || (family <= Family::number && scope_.has_quoted_numbers(cells));
  return is_text ? Family::text : family;
}

Expr ExpressionBinder::comparison(std::string sign, Expr left, Expr right) {
  if (left.is_null() || right.is_null()) return unknown_truth();
  if (left.is_quoted() || (left.is_constant() && !right.is_constant())) {
    std::swap(left, right);
    if (sign != "=") sign[0] = sign[0] == '<' ? '>' : '<';
  }
  if (sign == "=") return equals_any(left, {&right, 1});
  check_comparable(left, right);
  return folded(right.is_constant() ? order_with_constant(sign, left, right)
                                    : compare_columns(sign, left, right));
}

Expr ExpressionBinder::order_with_constant(const std::string& sign, const Expr& left,
                                           const Expr& value) {
  std::optional<Expr> typed;
  if (!value.spec.holds_bytes()) {
    typed = exact_constant(value);
  } else if (const Family family = family_for(left, value.text()); family != Family::text) {
    if (const auto found = value_in(value.text(), family, left.spec.locale))
      typed = constant(*found, family);
    if (!typed && family == Family::time && times_in(value.text()).differ)
      throw UsageError(excerpt(value.text()) +
                       " may have the day or the month first; write it like '2024-05-29'");
  }
  if (!typed) return predicate(sign, exprs_of(folded(as_text(left)), value));
  return predicate(
      sign,
      exprs_of(folded(scope_.values_of(left, typed->spec.type.family(), Strictness::strict, "")),
               *typed));
}

Expr ExpressionBinder::compare_columns(const std::string& sign, const Expr& left,
                                       const Expr& right) {
  const Family of_left =
      left.spec.holds_bytes() && !right.spec.holds_bytes() && grammar_ == Grammar::sql
          ? Family::none
          : scope_.family_of(left);
  const Family family = is_typed(of_left) ? of_left : scope_.family_of(right);
  if (!is_typed(family))
    return predicate(sign,
                     exprs_of(as_text(scope_.with_nulls(left)), as_text(scope_.with_nulls(right))));
  const Strictness strictness = sign == "=" ? Strictness::unambiguous : Strictness::strict;
  Expr values = scope_.values_of(left, family, strictness, "");
  Expr by_value =
      predicate(sign, exprs_of(std::move(values), scope_.values_of(right, family, strictness, "")));
  if (sign != "=" || (!left.spec.holds_bytes() && !right.spec.holds_bytes())) return by_value;
  return unless_word(std::move(by_value),
                     predicate("=", exprs_of(words_of(left), words_of(right))));
}

// Quoted values come first, so that they can guard the others.
Expr ExpressionBinder::equals_any(const Expr& left, std::span<const Expr> items) {
  if (left.is_null()) return unknown_truth();
  std::vector<Expr> texts;
  std::map<Family, std::vector<Expr>> leniently;
  std::map<Family, std::vector<Expr>> strictly;
  std::vector<Expr> others;
  for (const Expr& item : items) {
    if (item.is_null() || !item.is_constant() || (left.is_quoted() && !item.is_quoted())) {
      if (left.size * others.size() > largest_expression)
        throw UsageError("an expression may have 50,000 parts");
      check_comparable(left, item);
      others.push_back(item.is_null() || left.is_constant() ? comparison("=", left, item)
                                                            : compare_columns("=", left, item));
      continue;
    }
    check_comparable(left, item);
    if (!item.spec.holds_bytes()) {
      const Family family = item.spec.type.family();
      (family == Family::boolean ? leniently : strictly)[family].push_back(exact_constant(item));
    } else if (left.spec.type.id == TypeId::real && ascii_lower(item.text()) == "nan") {
      strictly[Family::number].push_back(constant({0, Decimal::not_finite}, Family::number));
    } else {
      const Family family = family_for(left, item.text());
      const auto value =
          family == Family::text ? std::nullopt : value_in(item.text(), family, left.spec.locale);
      value ? leniently[family].push_back(constant(*value, family)) : texts.push_back(item);
    }
  }
  std::vector<Expr> any;
  if (!texts.empty()) any.push_back(is_among(folded(as_text(left)), std::move(texts)));
  for (auto& [family, values] : leniently) {
    any.push_back(
        is_among(scope_.values_of(left, family, Strictness::lenient, ""), std::move(values)));
    if (left.spec.holds_bytes())
      any.back() = unless_word(std::move(any.back()), predicate("in", {words_of(left)}));
  }
  for (auto& [family, values] : strictly)
    any.push_back(
        is_among(scope_.values_of(left, family, Strictness::strict, ""), std::move(values)));
  std::ranges::move(others, std::back_inserter(any));
  return any.size() == 1 ? std::move(any[0]) : folded(predicate("or", std::move(any)));
}

}  // namespace rankfold::detail
