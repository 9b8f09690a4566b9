// Binds the nodes of an expression: its values, its operators, and its calls by their signatures.

#include "rankfold/expression/binder.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/columns/nested.h"
#include "rankfold/columns/text/parse_number.h"
#include "rankfold/expression/evaluator.h"
#include "rankfold/expression/functions/periods.h"
#include "rankfold/formats/table/show_names.h"

namespace rankfold::detail {
namespace {

using ParsedKind = ParsedExpression::Kind;

Expr number_literal(const std::string& text) {
  const ParsedNumber number = parse_decimal(text, false).value();
  if (number.is_float) return constant(to_floats(column_of(number.value)), {.type = Type::real()});
  const auto scale = static_cast<std::uint8_t>(number.value.scale);
  if (!number.is_integer)
    return constant(column_of(number.value), {.type = {TypeId::decimal, most_decimal_digits, scale},
                                              .style = Style::to_scale});
  return constant(column_of(number.value),
                  {.type = number.value.is_short() ? Type::integer()
                                                   : Type{TypeId::integer, most_decimal_digits}});
}

ColumnSpec result_named(std::string_view name) {
  if (name == "text" || name == "list") return {.type = name == "text" ? Type{} : list_of({})};
  if (name == "timestamptz") return {.type = {TypeId::timestamp, 0, 6, true}};
  return {.type = name == "integer" ? Type::integer()
                  : name == "float" ? Type::real()
                                    : Type{TypeId::boolean}};
}

Expr text_of_value(Expr given) {
  return given.is_null() ? null_constant({}) : folded(as_text(std::move(given)));
}

// date_part('hours', x) is hour(x).
ParsedExpression with_part_as_function(ParsedExpression node) {
  const ParsedExpression unit = node.arguments[0];
  if (unit.kind != ParsedKind::text) unit.place.refuse("a unit in single quotes is needed here");
  const TimeUnit* const known = find_time_unit(unit.text);
  node.text = known != nullptr ? std::string(known->name) : ascii_lower(unit.text);
  node.place = unit.place;
  node.arguments.erase(node.arguments.begin());
  const Function& part = *unit.place.guard([&] { return functions_named(node.text)[0]; });
  if (part.kind != Function::Kind::time || part.parameters().size() != 1 ||
      part.name() == "to_timestamp")
    unit.place.refuse(excerpt(unit.text) + " is no part of a time");
  return node;
}

}  // namespace

Expr negation(Expr condition) { return folded(predicate("not", exprs_of(std::move(condition)))); }
Expr is_null(Expr values) { return folded(predicate("is null", exprs_of(std::move(values)))); }

Expr all_of(std::vector<Expr> conditions) {
  return conditions.size() == 1 ? std::move(conditions[0])
                                : folded(predicate("and", std::move(conditions)));
}

Expr when(Expr condition, Expr value) {
  ColumnSpec spec = value.spec;
  spec.is_nullable = true;
  return folded(call("case", exprs_of(std::move(condition), std::move(value)), std::move(spec)));
}

ColumnSpec spec_of_result(const Expr& values) {
  return {.type = values.spec.type,
          .storage = values.spec.storage == Storage::json ? Storage::json : Storage::native,
          .style = values.spec.style};
}

ColumnSpec spec_of_items(const Expr& list) {
  const ColumnSpec& item = list.spec.type.members[0];
  return item.type.id == TypeId::json ? ColumnSpec{.storage = Storage::json}
                                      : ColumnSpec{.type = item.type, .style = item.style};
}

void refuse_type(const Expr& given, std::string_view wanted) {
  throw UsageError(fmt::format("{} is needed here, and {} is {}", wanted,
                               given.is_quoted()         ? excerpt(given.text())
                               : given.spec.name.empty() ? "this"
                                                         : excerpt(given.spec.name),
                               given.spec.type.name()));
}

ParsedExpression completed_call(ParsedExpression call, const Function& function) {
  const std::vector<Function::Parameter> parameters = function.parameters();
  std::size_t count = call.operands().size();
  if ((count > parameters.size() && !function.repeats_last()) ||
      (count < parameters.size() && !parameters[count].is_optional))
    call.place.refuse(fmt::format("{} has {} here; it is {}", call.text,
                                  show_count(count, "argument"), function.call_text()));
  for (; count < parameters.size() && !parameters[count].usual_value.empty(); ++count) {
    ParsedExpression usual =
        parse_expression(std::string(parameters[count].usual_value), Grammar::sql);
    usual.place = call.place;
    call.arguments.insert(call.arguments.begin() + static_cast<std::ptrdiff_t>(count),
                          std::move(usual));
  }
  call.text = function.name();
  return call;
}

std::vector<Field> fields_in(const ParsedExpression& condition) {
  const std::string option = "--where (text goes in single quotes)";
  if (condition.kind == ParsedKind::field) return {{condition.text, Field::Use::text, option}};
  const auto has = [&](ParsedKind kind) {
    return std::ranges::count(condition.arguments, kind, &ParsedExpression::kind);
  };
  const bool takes_values = condition.text == "in" || condition.text == "between" ||
                            condition.text.find_first_of("<=>+-*/%") == 0;
  const bool has_time = std::ranges::any_of(condition.arguments, [](const ParsedExpression& one) {
    return one.is_call("cast") && one.arguments[0].kind == ParsedKind::text;
  });
  const Field::Use use = !takes_values ? Field::Use::text
                         : has(ParsedKind::number) > 0 || has(ParsedKind::field) > 1
                             ? Field::Use::number
                         : has_time ? Field::Use::time
                                    : Field::Use::text;
  std::vector<Field> fields;
  for (const ParsedExpression& argument : condition.arguments) {
    std::ranges::move(fields_in(argument), std::back_inserter(fields));
    if (argument.kind == ParsedKind::field) fields.back().use = use;
  }
  return fields;
}

Expr ExpressionBinder::bind(const ParsedExpression& node) {
  Expr bound = bind_term(node);
  if (bound.function == "months")
    node.place.refuse(
        "months and years have no fixed length, so they can only be added to a time, or be its "
        "buckets");
  return bound;
}

Expr ExpressionBinder::bind_condition(const ParsedExpression& node) {
  return node.place.guard([&] { return as_boolean(bind(node)); });
}

Decimal ExpressionBinder::bind_constant(const ParsedExpression& node) {
  const Expr number = node.place.guard([&] { return as_number(bind(node)); });
  if (!number.is_constant() || number.is_null())
    node.place.refuse("a constant number is needed here");
  return number.value->decimal_at(0);
}

std::uint64_t ExpressionBinder::bind_count(const ParsedExpression& node) {
  const Int128 count = bind_constant(node).at_scale(0).value_or(-1);
  if (count < 0) node.place.refuse("a whole number from 0 is needed here");
  return static_cast<std::uint64_t>(std::min(count, Int128{1} << 60U));
}

Expr ExpressionBinder::bind_term(const ParsedExpression& node) {
  switch (node.kind) {
    case ParsedKind::field:
      return scope_.field(node.text);
    case ParsedKind::text:
      return constant(node.text);
    case ParsedKind::number:
      return number_literal(node.text);
    case ParsedKind::boolean:
      return constant({node.text == "true" ? 1 : 0}, Family::boolean);
    case ParsedKind::null:
      return null_constant();
    case ParsedKind::bound:
      return *node.bound;
    case ParsedKind::call: {
      Expr bound = node.place.guard([&] { return bind_call(node); });
      if (bound.size > largest_expression) node.place.refuse("an expression may have 50,000 parts");
      return bound;
    }
    case ParsedKind::subquery:
      node.place.refuse("a subquery cannot stand here");
    default:
      node.place.refuse("a value is needed here");
  }
}

Expr ExpressionBinder::bind_call(const ParsedExpression& node) {
  const std::string& name = node.text;
  if (node.operands().size() < node.arguments.size()) return bind_function(node);
  if (name == "cast" || name == "try_cast") return bind_cast(node);
  if (name == "interval") return bind_interval(node);
  if (name == "case") return bind_choice(node);
  if (auto bound = bind_operator(node)) return std::move(*bound);
  return bind_function(node);
}

std::optional<Expr> ExpressionBinder::bind_operator(const ParsedExpression& node) {
  const std::string& sign = node.text;
  const Nodes given = node.arguments;
  const auto with_nulls = [&](const ParsedExpression& one) { return scope_.with_nulls(bind(one)); };
  std::vector<Expr> parts;
  if (sign == "and" || sign == "or" || sign == "not") {
    for (const ParsedExpression& part : given) parts.push_back(bind_condition(part));
    return folded(predicate(sign, std::move(parts)));
  }
  if (sign == "is null") return is_null(with_nulls(given[0]));
  if (sign.find_first_of("+-*/%") == 0) {
    Expr left = bind_term(given[0]);
    return arithmetic(sign, std::move(left), bind_term(given[1]));
  }
  const bool compares = sign.find_first_of("<=>") == 0;
  const bool is_pattern = (sign == "like" || sign == "ilike") && given.size() > 1;
  if (!compares && !is_pattern && sign != "||" && sign != "[]" && sign != "is same" &&
      sign != "in" && (sign != "between" || given.size() != 3))
    return std::nullopt;

  for (const ParsedExpression& part : given) parts.push_back(bind(part));
  if (compares) return comparison(sign, std::move(parts[0]), std::move(parts[1]));
  if (sign == "[]") return bind_item(std::move(parts[0]), std::move(parts[1]));
  if (sign == "in") return equals_any(parts[0], std::span(parts).subspan(1));
  if (sign == "between") {
    Expr from = comparison(">=", parts[0], parts[1]);
    return all_of(exprs_of(std::move(from), comparison("<=", parts[0], parts[2])));
  }
  if (sign == "is same") {
    Expr are_equal = comparison("=", parts[0], parts[1]);
    for (Expr& part : parts) part = is_null(scope_.with_nulls(part));
    return folded(predicate("coalesce", exprs_of(std::move(are_equal), all_of(std::move(parts)))));
  }
  for (Expr& part : parts) {
    if (part.spec.type.is_nested() && grammar_ == Grammar::sql) refuse_type(part, "text");
    part = text_of_value(std::move(part));
  }
  if (sign == "||") return folded(call(sign, std::move(parts), {}));
  if (parts.size() == 2) parts.push_back(constant(""));
  if (!parts[2].is_quoted()) throw UsageError("an escape goes in single quotes");
  for (Expr& part : std::span(parts).first(sign == "ilike" ? 2 : 0))
    part = folded(call("lower", exprs_of(std::move(part)), {}));
  return folded(predicate("like", std::move(parts)));
}

Expr ExpressionBinder::bind_choice(const ParsedExpression& node) {
  const std::size_t count = node.arguments.size();
  const auto is_condition = [&](std::size_t place) { return place % 2 == 0 && place + 1 < count; };
  std::vector<Expr> parts(count);
  std::vector<Expr> values;
  for (std::size_t i = 0; i < count; ++i) {
    if (is_condition(i))
      parts[i] = bind_condition(node.arguments[i]);
    else
      values.push_back(bind(node.arguments[i]));
  }
  const ColumnSpec spec = common_spec(values);
  for (std::size_t i = 0; i < count; ++i) {
    if (!is_condition(i)) parts[i] = converted(std::move(values[i / 2]), spec);
  }
  return folded(call("case", std::move(parts), spec));
}

Expr ExpressionBinder::bind_item(Expr nested, Expr index) {
  const Type type = nested.spec.type;
  if (type.id == TypeId::record && index.is_quoted()) {
    const auto place = NameIndex(names_in(type.members)).find(index.text());
    if (!place)
      throw UsageError("there is no member " + excerpt(index.text()) + "; there are " +
                       show_names(names_in(type.members)));
    ColumnSpec member{.name = type.members[*place].name, .type = type.members[*place].type};
    return call("item", exprs_of(std::move(nested), constant(static_cast<std::int64_t>(*place))),
                std::move(member));
  }
  if (index.is_quoted() && !all_digits(index.text())) {
    if (!nested.spec.holds_bytes()) refuse_type(nested, "a struct");
    return call("member", exprs_of(std::move(nested), std::move(index)),
                {.storage = Storage::json});
  }
  Expr list = as_list(std::move(nested));
  const ColumnSpec item = spec_of_items(list);
  Expr found = call(
      "item", exprs_of(std::move(list), as_parameter(std::move(index), "integer", false)), item);
  return item.storage == Storage::json ? found : folded(std::move(found));
}

Expr ExpressionBinder::as_parameter(Expr given, std::string_view type, bool needs_exact_type) {
  if (type.starts_with('\'')) {
    if (!given.is_quoted())
      throw UsageError(
          fmt::format("a {} in single quotes is needed here", type.substr(1, type.size() - 2)));
    return given;
  }
  if (type == "text") return text_of_value(std::move(given));
  if (type == "list") return as_list(std::move(given));
  if (type == "time" || type == "instant") {
    const std::string zone = type == "time" ? scope_.zone : "";
    Expr times = as_time(given, zone);
    return needs_exact_type ? with_exact_type(std::move(times), given, zone) : times;
  }
  if (type == "interval") {
    if (given.is_quoted()) given = interval_in(given.text()).value_or(given);
    if (given.function == "months" && given.arguments[1].is_constant() &&
        given.arguments[1].value->decimal_at(0).digits == 0)
      return given.arguments[0];
    if (given.spec.type.family() != Family::duration || !given.is_constant())
      refuse_type(given, "a constant interval");
    return given;
  }
  Expr number = as_number(std::move(given));
  if (type != "integer" || number.spec.type == Type::integer()) return number;
  return cast_to_number(std::move(number), "bigint", {}, false);
}

Expr ExpressionBinder::bind_function(ParsedExpression node) {
  const std::vector<const Function*> candidates = functions_named(node.text);
  const Function* function = candidates[0];
  if (function->kind >= Function::Kind::aggregate || function->name() == "unnest" ||
      function->name() == "random")
    throw UsageError(node.text +
                     (function->kind == Function::Kind::window && node.clause("over") == nullptr
                          ? " needs OVER (...)"
                          : " cannot stand here"));
  if (node.operands().size() < node.arguments.size())
    throw UsageError(node.text + " is no aggregate, and no window function");
  if (node.arguments.empty() && node.text == "list_value")
    return constant(column_of({"\1\0", 2}), {.type = list_of({.type = {TypeId::null}})});
  node = completed_call(std::move(node), *function);
  if (node.text == "date_part") return bind_function(with_part_as_function(std::move(node)));
  if (node.text == "if") return bind_choice(node);
  const bool is_tried = node.text == "try_strptime";
  if (is_tried) function = functions_named("strptime")[0];

  std::vector<Function::Parameter> parameters = function->parameters();
  std::vector<Expr> arguments;
  for (const ParsedExpression& argument : node.arguments)
    arguments.push_back(arguments.empty() && parameters[0].type == "interval" ? bind_term(argument)
                                                                              : bind(argument));
  const bool has_list = arguments[0].spec.type.id == TypeId::list ||
                        (candidates.size() > 1 && arguments[0].spec.storage == Storage::json &&
                         scope_.typed(arguments[0]).type.id == TypeId::json);
  if (has_list) parameters = (function = candidates.back())->parameters();
  if (node.text == "nullif") {
    Expr are_equal = comparison("=", arguments[0], arguments[1]);
    Expr value = as_value(std::move(arguments[0]));
    const ColumnSpec spec = spec_of_result(value);
    return folded(
        call("case", exprs_of(std::move(are_equal), null_constant(spec), std::move(value)), spec));
  }

  for (Expr& item : std::span(arguments).first(node.text == "list_value" ? arguments.size() : 0))
    item = as_item(std::move(item));
  const ColumnSpec common = parameters[0].type == "value" ? common_spec(arguments) : ColumnSpec{};
  if (common.type.is_nested() && function->kernel != nullptr &&
      function->kind != Function::Kind::list)
    refuse_type(arguments[0], "a value that has an order");
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view type = parameters[std::min(i, parameters.size() - 1)].type;
    arguments[i] = node.arguments[i].place.guard([&] {
      if (type == "text" && arguments[i].spec.type.is_nested() && grammar_ == Grammar::sql)
        refuse_type(arguments[i], "text");
      if (type != "value")
        return as_parameter(std::move(arguments[i]), type, function->result != nullptr);
      return converted(std::move(arguments[i]), common);
    });
  }
  ColumnSpec result = parameters[0].type == "value" && function->kind != Function::Kind::list
                          ? common
                      : function->result != nullptr ? function->result(arguments)
                                                    : result_named(function->result_type());
  Expr made = call(std::string(function->name()), std::move(arguments), std::move(result));
  made.ignores_faults = is_tried;
  return folded(std::move(made));
}

}  // namespace rankfold::detail
