// Resolves a condition's names and chooses the type of each comparison. binder.h has the rules.

#include "rankfold/expression/binder.h"

#include <algorithm>
#include <map>

#include "rankfold/base/public/error.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/cell_parser.h"

namespace rankfold::detail {
namespace {

using ParsedKind = ParsedExpression::Kind;

// A quoted value, read as the column's own cells are, or else in the usual way.
std::optional<Decimal> value_in(const std::string& text, Family family, const Locale& locale) {
  if (family == Family::time && text.size() == 4 && all_digits(text))
    return Decimal{seconds_in_day * days_of({std::stoi(text), 1, 1})};
  for (const Locale& one : {locale, Locale{.marks = point_only}}) {
    RowFaults faults;
    const ColumnPtr value =
        parse_column(column_of(text), {.storage = Storage::text, .locale = one}, {family}, faults);
    if (!value->is_null(0)) return value->decimal_at(0);
  }
  return std::nullopt;
}

bool may_be_typed(const std::string& text, const Locale& locale) {
  const auto has_value = [&](Family family) { return value_in(text, family, locale).has_value(); };
  return std::ranges::any_of(
             std::array{Family::number, Family::time, Family::duration, Family::boolean},
             has_value) ||
         times_in(text).candidates != 0;
}

Expr literal(const ParsedExpression& value) {
  if (value.kind == ParsedKind::time)
    return constant(times_in(value.text).time.in_seconds(), Family::time);
  const Family family = value.kind == ParsedKind::number ? Family::number : Family::boolean;
  return constant(value_in(value.text, family, {.marks = point_only}).value_or(Decimal{}), family);
}

Expr is_among(Expr values, std::vector<Expr> items) {
  const char* const function = items.size() == 1 ? "=" : "in";
  items.insert(items.begin(), std::move(values));
  return predicate(function, std::move(items));
}

class ConditionBinder {
 public:
  explicit ConditionBinder(Scope& scope) : scope_(scope) {}

  Expr bind(const ParsedExpression& node) {
    if (node.text == "and" || node.text == "or" || node.text == "not") {
      Expr connective = predicate(node.text, {});
      for (const ParsedExpression& part : node.arguments)
        connective.arguments.push_back(bind(part));
      return connective;
    }
    const Expr field = scope_.field(node.arguments[0].text);
    if (node.text == "is null") return predicate("is null", {scope_.with_nulls(field)});
    if (node.text == "~") return predicate("~", {as_text(field), constant(node.arguments[1].text)});
    if (node.text == "=" || node.text == "in")
      return equals_any(field, std::span(node.arguments).subspan(1));
    return order(node.text, field, node.arguments[1]);
  }

 private:
  // The family by which a quoted value is compared with the field.
  Family family_for(const Expr& field, const std::string& quoted) {
    if (!may_be_typed(quoted, field.spec.locale)) return Family::text;
    const Family family = scope_.family_of(field);
    const bool is_text =
        family == Family::none || (family <= Family::number && scope_.has_quoted_numbers(field));
    return is_text ? Family::text : family;
  }

  Expr order(const std::string& sign, const Expr& field, const ParsedExpression& other) {
    if (other.kind == ParsedKind::field)
      return compare_fields(sign, field, scope_.field(other.text));
    std::optional<Expr> value;
    if (other.kind != ParsedKind::text) {
      value = literal(other);
    } else if (const Family family = family_for(field, other.text); family != Family::text) {
      if (const auto typed = value_in(other.text, family, field.spec.locale))
        value = constant(*typed, family);
      if (!value && family == Family::time && times_in(other.text).differ)
        throw UsageError(excerpt(other.text) +
                         " may have the day or the month first; write it like '2024-05-29'");
    }
    if (!value) return predicate(sign, {as_text(field), constant(other.text)});
    return predicate(
        sign, {scope_.values_of(field, value->spec.type.family(), Strictness::strict), *value});
  }

  // Where the cell is a word, `otherwise` counts.
  static Expr unless_word(Expr comparison, const Expr& field, Expr otherwise) {
    if (!field.spec.holds_bytes()) return comparison;
    return predicate("coalesce", {std::move(comparison), std::move(otherwise)});
  }

  static Expr words_of(const Expr& field) {
    const Expr text = as_text(field);
    return call("null_if_missing", {text}, text.spec);
  }

  Expr compare_fields(const std::string& sign, const Expr& left, const Expr& right) {
    const auto is_typed = [](Family family) {
      return family != Family::none && family != Family::text;
    };
    const Family of_left = scope_.family_of(left);
    const Family family = is_typed(of_left) ? of_left : scope_.family_of(right);
    if (!is_typed(family))
      return predicate(sign, {as_text(scope_.with_nulls(left)), as_text(scope_.with_nulls(right))});
    const Strictness strictness = sign == "=" ? Strictness::unambiguous : Strictness::strict;
    Expr by_value = predicate(sign, {scope_.values_of(left, family, strictness),
                                     scope_.values_of(right, family, strictness)});
    if (sign != "=") return by_value;
    return unless_word(std::move(by_value), left.spec.holds_bytes() ? left : right,
                       predicate("=", {words_of(left), words_of(right)}));
  }

  // Quoted values come first, so that they can guard the others.
  Expr equals_any(const Expr& field, std::span<const ParsedExpression> items) {
    std::vector<Expr> texts;
    std::map<Family, std::vector<Expr>> leniently;
    std::map<Family, std::vector<Expr>> strictly;
    std::vector<Expr> of_fields;
    for (const ParsedExpression& item : items) {
      if (item.kind == ParsedKind::field) {
        of_fields.push_back(compare_fields("=", field, scope_.field(item.text)));
      } else if (item.kind != ParsedKind::text) {
        const Expr value = literal(item);
        (item.kind == ParsedKind::boolean ? leniently : strictly)[value.spec.type.family()]
            .push_back(value);
      } else {
        const Family family = family_for(field, item.text);
        const auto value =
            family == Family::text ? std::nullopt : value_in(item.text, family, field.spec.locale);
        value ? leniently[family].push_back(constant(*value, family))
              : texts.push_back(constant(item.text));
      }
    }
    Expr any = predicate("or", {});
    if (!texts.empty()) any.arguments.push_back(is_among(as_text(field), std::move(texts)));
    for (auto& [family, values] : leniently) {
      any.arguments.push_back(unless_word(
          is_among(scope_.values_of(field, family, Strictness::lenient), std::move(values)), field,
          predicate("in", {words_of(field)})));
    }
    for (auto& [family, values] : strictly)
      any.arguments.push_back(
          is_among(scope_.values_of(field, family, Strictness::strict), std::move(values)));
    std::ranges::move(of_fields, std::back_inserter(any.arguments));
    return any.arguments.size() == 1 ? std::move(any.arguments[0]) : std::move(any);
  }

  Scope& scope_;
};

}  // namespace

std::vector<Field> fields_in(const ParsedExpression& condition) {
  const auto has = [&](ParsedKind kind) {
    return std::ranges::count(condition.arguments, kind, &ParsedExpression::kind);
  };
  const bool has_numbers = has(ParsedKind::number) > 0 || has(ParsedKind::field) > 1;
  const Field::Use use = has_numbers
                             ? Field::Use::number
                             : (has(ParsedKind::time) > 0 ? Field::Use::time : Field::Use::text);
  std::vector<Field> fields;
  for (const ParsedExpression& argument : condition.arguments) {
    if (argument.kind == ParsedKind::field)
      fields.push_back({argument.text, use, "--where (text goes in single quotes)"});
    std::ranges::move(fields_in(argument), std::back_inserter(fields));
  }
  return fields;
}

Expr bind_condition(const ParsedExpression& condition, Scope& scope) {
  return ConditionBinder(scope).bind(condition);
}

}  // namespace rankfold::detail
