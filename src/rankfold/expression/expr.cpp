#include "rankfold/expression/expr.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "rankfold/columns/text/parse_time.h"
#include "rankfold/columns/text/value_text.h"

namespace rankfold::detail {

ColumnIds Expr::columns() const {
  ColumnIds all;
  if (is_column()) all.push_back(column);
  for (const Expr& argument : arguments)
    std::ranges::copy(argument.columns(), std::back_inserter(all));
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

std::string to_string(const Expr& expr) {
  if (expr.is_column()) return fmt::format("#{}", expr.column);
  if (expr.is_constant()) {
    Bytes text;
    append_value_text(text, *expr.value, 0, expr.spec);
    return fmt::format(fmt::runtime(expr.spec.holds_bytes() ? "'{}'" : "{}"), text.view());
  }
  std::vector<std::string> arguments;
  for (const Expr& argument : expr.arguments) arguments.push_back(to_string(argument));
  const bool names_type = expr.function == "parse" || expr.function == "cast";
  return fmt::format("{}({}){}", expr.function, fmt::join(arguments, ", "),
                     names_type ? " as " + expr.spec.type.name() : "");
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

Expr call(std::string function, std::vector<Expr> arguments, ColumnSpec result) {
  return {.kind = Expr::Kind::call,
          .spec = std::move(result),
          .function = std::move(function),
          .arguments = std::move(arguments)};
}

Expr predicate(std::string function, std::vector<Expr> arguments) {
  return call(std::move(function), std::move(arguments), {.type = {TypeId::boolean}});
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
