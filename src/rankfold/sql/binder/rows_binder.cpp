// The keys, sums and shared columns that aggregates, windows and orders all need.

#include "rankfold/sql/binder/rows_binder.h"

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

ParsedExpression bound_node(Expr expr, TextPlace place) {
  const std::size_t size = expr.size;
  // Two names for one column are two keys, of which ROLLUP may leave out one.
  return {ParsedExpression::Kind::bound,
          (expr.is_column() ? ascii_lower(expr.spec.name) : "") + to_string(expr),
          {},
          std::move(place),
          std::make_shared<const Expr>(std::move(expr)),
          1,
          size};
}

ParsedExpression with_arguments(const ParsedExpression& node,
                                FunctionRef<ParsedExpression(const ParsedExpression&)> replace) {
  if (node.arguments.empty()) return node;
  std::vector<ParsedExpression> arguments;
  std::size_t size = 0;
  for (const ParsedExpression& argument : node.arguments) {
    size += arguments.emplace_back(replace(argument)).size - 1;
    if (size > largest_expression) break;  // which is refused below
  }
  ParsedExpression changed =
      ParsedExpression::of(node.kind, node.text, std::move(arguments), node.place);
  changed.query = node.query;
  return changed;
}

const Function* function_of_kind(const ParsedExpression& node, Function::Kind kind) {
  if (node.kind != ParsedExpression::Kind::call ||
      (node.clause("over") != nullptr) != (kind == Function::Kind::window))
    return nullptr;
  const Function* const function = find_function(node.text);
  return function != nullptr && function->kind >= Function::Kind::aggregate &&
                 function->kind <= kind
             ? function
             : nullptr;
}

void refuse_fields(const ParsedExpression& node) {
  if (node.kind == ParsedExpression::Kind::field)
    node.place.refuse("a constant is needed here; text goes in single quotes");
  for (const ParsedExpression& argument : node.arguments) refuse_fields(argument);
}

Expr RowsBinder::cached(const Expr& expr) {
  if (expr.is_column()) return expr;
  const auto [entry, is_new] = computed_.try_emplace(to_string(expr) + expr.spec.type.full_name());
  if (is_new) entry->second = rows.compute(expr).column;
  return column_expr(entry->second, expr.spec);
}

// Parsing costs more than most functions, and several expressions often need the same cells.
void RowsBinder::share_parsing(Expr& expr, bool is_of_all_rows) {
  const bool guards = expr.function == "and" || expr.function == "or" || expr.function == "case" ||
                      expr.function == "coalesce";
  for (Expr& argument : expr.arguments)
    share_parsing(argument, is_of_all_rows && (!guards || &argument == expr.arguments.data()));
  if (expr.function == "parse" && is_of_all_rows) expr = cached(expr);
}

Expr RowsBinder::compute(Expr expr) {
  share_parsing(expr, true);
  return cached(expr);
}

Expr RowsBinder::numbering(bool is_position) {
  const auto [entry, is_new] = computed_.try_emplace(is_position ? "position" : "row id");
  if (!is_new) return catalog.column(entry->second);
  entry->second = catalog.add({.type = Type::integer()}, {}).column;
  rows.add_node(NumberNode{entry->second, is_position});
  rows.is_stored = true;
  return catalog.column(entry->second);
}

Expr RowsBinder::row_id() { return numbering(false); }
Expr RowsBinder::position() { return numbering(true); }

void RowsBinder::start_anew() {
  computed_.clear();
  rows.is_stored = true;
  rows.has_unknown_columns = false;
}

Expr RowsBinder::formula(const std::string& text, std::vector<Expr> operands) {
  const auto filled = [&](const auto& again, const ParsedExpression& node) -> ParsedExpression {
    if (node.kind == ParsedExpression::Kind::field)
      return bound_node(operands.at(static_cast<std::size_t>(node.text[0] - 'a')), node.place);
    return with_arguments(node,
                          [&](const ParsedExpression& argument) { return again(again, argument); });
  };
  return bind(filled(filled, parse_expression(text, Grammar::sql)));
}

bool RowsBinder::is_uncounted_json(const Expr& given) const {
  return given.spec.storage == Storage::json && catalog.lineage_of(given).slots.empty();
}

Expr RowsBinder::carried(const Expr& given) {
  return is_uncounted_json(given) ? given : as_value(given);
}

Expr RowsBinder::group_key(const Expr& given) {
  if (is_uncounted_json(given)) return call("plain_json", {given}, given.spec);
  const Family family =
      given.spec.storage == Storage::native ? Family::text : rows.family_of(given);
  const Type type = family == Family::text ? Type{} : rows.typed(given).written_type();
  return type.family() == Family::text || type.id == TypeId::integer ? as_key(catalog, given)
                                                                     : as_value(given);
}

KeyExprs RowsBinder::order_key(const Expr& given, std::string_view how) {
  if (given.spec.type.is_nested()) refuse_type(given, "a value that has an order");
  KeyExprs key = order_of(rows, given);
  if (is_uncounted_json(given)) key.values = parsed(given, Family::number, Strictness::lenient);
  key.descends = how.starts_with("desc");
  key.nulls_first = how.ends_with("first");
  return key;
}

KeyPart RowsBinder::compute(const KeyExprs& key) {
  KeyPart part{.descends = key.descends, .nulls_first = key.nulls_first};
  if (key.values) part.values = compute(*key.values).column;
  if (key.texts) part.texts = compute(*key.texts).column;
  return part;
}

Expr RowsBinder::sort_key(const Expr& given, std::string_view how) {
  const KeyExprs key = order_key(given, how);
  std::vector<Expr> arguments{constant(how)};
  if (key.values) arguments.push_back(*key.values);
  if (key.texts) arguments.push_back(*key.texts);
  return call("sort key", std::move(arguments), {.type = {TypeId::bytes}});
}

Expr RowsBinder::with_key(Expr value, std::vector<Expr> keys) {
  keys.insert(keys.begin(), std::move(value));
  return call("with key", std::move(keys), {.type = {TypeId::bytes}});
}

Expr RowsBinder::without_key(Expr keyed, const Expr& value) {
  return call("without key", exprs_of(std::move(keyed)), spec_of_result(value));
}

Expr RowsBinder::filtered(Expr value, const ParsedExpression& call) {
  const ParsedExpression* const filter = call.clause("filter");
  return filter == nullptr ? value
                           : when(compute(bind_condition(filter->arguments[0])), std::move(value));
}

Expr RowsBinder::summand(const Expr& given) {
  return rows.likely_family(given) == Family::boolean ? formula("a::BIGINT", {given})
                                                      : as_quantity(given);
}

ColumnSpec RowsBinder::spec_of_sum(const Expr& summand, bool is_mean) {
  const Type& type = summand.spec.type;
  if (type.family() == Family::time && !is_mean) refuse_type(summand, "a number or an interval");
  if (type.family() == Family::time) return {.type = {TypeId::timestamp, 0, 6, type.is_utc}};
  if (type.family() == Family::duration)
    return {.type = {TypeId::interval, 0, std::max<std::uint8_t>(type.scale, 6)}};
  if (is_mean || type.id == TypeId::real) return {.type = Type::real()};
  return {.type = {type.id, most_decimal_digits, type.scale},
          .style = summand.spec.has_open_scale() ? Style::shortest : Style::to_scale};
}

Expr RowsBinder::add_column(ColumnSpec spec, const Expr& made_of) {
  const bool has_lineage =
      made_of.spec.has_open_scale() && (spec.has_open_scale() || spec.type.id == TypeId::bytes);
  return catalog.add(std::move(spec),
                     has_lineage ? catalog.lineage_of(made_of) : Catalog::Lineage{});
}

}  // namespace rankfold::detail
