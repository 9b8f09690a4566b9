// Makes and prints expressions.

#include "rankfold/expression/expr.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "rankfold/columns/text/parse_time.h"
#include "rankfold/columns/text/value_text.h"

namespace rankfold::detail {

ColumnIds Expr::columns() const {
  ColumnIds all;
  for (std::vector<const Expr*> open{this}; !open.empty();) {
    const Expr& next = *open.back();
    open.pop_back();
    if (next.is_column()) all.push_back(next.column);
    for (const Expr& argument : next.arguments) open.push_back(&argument);
  }
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::string to_string(const Expr& expr, const Schema* columns) {
  if (expr.is_column())
    return fmt::format("{}#{}", columns != nullptr ? (*columns)[expr.column].name : "",
                       expr.column);
  const Type& type = expr.spec.type;
  if (expr.is_null()) return "null::" + type.full_name();
  if (expr.is_constant()) {
    Bytes text;
    append_value_text(text, *expr.value, 0, expr.spec);
    std::ostringstream shown;
    type.family() == Family::number ? shown << text.view()
                                    : shown << std::quoted(text.view(), '\'');
    const bool is_plain = type.id == TypeId::text || type.id == TypeId::integer ||
                          type == widest_type(Family::number);
    return shown.str() + (is_plain ? "" : "::" + type.full_name());
  }
  std::vector<std::string> arguments;
  for (const Expr& argument : expr.arguments) arguments.push_back(to_string(argument, columns));
  const bool names_type = expr.function == "parse" || expr.function == "//" ||
                          expr.function.ends_with("cast") || expr.function.starts_with("to ");
  return fmt::format("{}{}({}){}", expr.ignores_faults ? "try " : "", expr.function,
                     fmt::join(arguments, ", "), names_type ? " as " + type.full_name() : "");
}

Type widest_type(Family family) {
  switch (family) {
    case Family::boolean:
      return {TypeId::boolean};
    case Family::number:
      return {TypeId::decimal, most_decimal_digits};
    case Family::time:
      return {TypeId::timestamp, 0, nanosecond_digits};
    case Family::duration:
      return {TypeId::interval, 0, nanosecond_digits};
    default:
      return {};
  }
}

Expr column_expr(ColumnId id, ColumnSpec spec) { return {.spec = std::move(spec), .column = id}; }

Expr constant(std::string_view text) {
  return {.kind = Expr::Kind::constant, .value = column_of(text)};
}

Expr constant(const Decimal& value, Family family) {
  return {.kind = Expr::Kind::constant,
          .spec = {.type = widest_type(family)},
          .value = column_of(value)};
}

Expr constant(std::int64_t integer) {
  return constant(column_of(Decimal{integer}), {.type = Type::integer()});
}

Expr constant(ColumnPtr value, ColumnSpec spec) {
  return {.kind = Expr::Kind::constant, .spec = std::move(spec), .value = std::move(value)};
}

Expr null_constant(ColumnSpec spec) {
  ColumnPtr value = nulls(spec.physical(), 1);
  return constant(std::move(value), std::move(spec));
}

Expr call(std::string function, std::vector<Expr> arguments, ColumnSpec result) {
  Expr made{.kind = Expr::Kind::call,
            .spec = std::move(result),
            .function = std::move(function),
            .arguments = std::move(arguments)};
  for (const Expr& argument : made.arguments)
    made.size += argument.is_constant() ? 0 : argument.size;
  return made;
}

Expr predicate(std::string function, std::vector<Expr> arguments) {
  return call(std::move(function), std::move(arguments), {.type = {TypeId::boolean}});
}

void append_conjuncts(Expr condition, std::vector<Expr>& all) {
  if (condition.function != "and") return all.push_back(std::move(condition));
  for (Expr& part : condition.arguments) append_conjuncts(std::move(part), all);
}

void replace_column(Expr& expr, ColumnId column, const Expr& by) {
  if (expr.is_column() && expr.column == column) return void(expr = by);
  expr.size = 1;
  for (Expr& argument : expr.arguments) {
    replace_column(argument, column, by);
    expr.size += argument.is_constant() ? 0 : argument.size;
  }
}

Expr as_text(Expr cells) {
  const ColumnSpec& spec = cells.spec;
  if (spec.storage != Storage::json && spec.holds_bytes() && !spec.type.is_nested()) return cells;
  ColumnSpec text{.name = spec.name, .storage = Storage::text, .locale = spec.locale};
  if (spec.storage == Storage::native) text.locale.marks = point_only;
  return call("text", {std::move(cells)}, std::move(text));
}

Expr parsed(Expr cells, Family family, Strictness strictness, const std::string& zone,
            std::optional<Expr> places) {
  const bool has_values =
      cells.spec.storage == Storage::native && cells.spec.type.family() == family;
  if (has_values && (zone.empty() || !cells.spec.type.is_utc)) return cells;
  constexpr std::array strictnesses{"lenient", "unambiguous", "strict"};
  ColumnSpec values{.name = cells.spec.name, .type = widest_type(family)};
  Expr parsing =
      call("parse",
           {std::move(cells), constant(strictnesses.at(static_cast<std::size_t>(strictness))),
            constant(zone)},
           std::move(values));
  if (places) parsing.arguments.push_back(std::move(*places));
  return parsing;
}

}  // namespace rankfold::detail
