// The part of ExpressionParser for calls, their clauses, CASE, casts and intervals.

#include "rankfold/base/public/strings.h"
#include "rankfold/expression/parser.h"

namespace rankfold::detail {
namespace {

ParsedExpression clause_at(const TextPlace& place, std::string name,
                           std::vector<ParsedExpression> arguments = {}) {
  return ParsedExpression::of(ParsedExpression::Kind::clause, std::move(name), std::move(arguments),
                              place);
}

ParsedExpression text_at(const TextPlace& place, std::string text) {
  return {ParsedExpression::Kind::text, std::move(text), {}, place};
}

}  // namespace

ParsedExpression ExpressionParser::function_call() {
  const TextPlace place = lexer.place();
  const auto nested = nest();
  std::string function = ascii_lower(lexer.take().text);
  lexer.expect("(");
  if (function == "cast" || function == "try_cast") {
    ParsedExpression value = expression();
    lexer.expect("as");
    value = cast(function, std::move(value), place);
    lexer.expect(")");
    return value;
  }
  if (function == "trim" && lexer.next().is_among("both leading trailing")) {
    const char side = ascii_lower(lexer.take().text[0]);
    function.insert(0, side == 'b' ? "" : (side == 'l' ? "l" : "r"));
  }
  Expressions arguments;
  if (!lexer.next_is(")")) arguments_of(function, arguments);
  if (lexer.next().is_among("ignore respect"))
    lexer.refuse(
        "there is no IGNORE NULLS; FILTER (WHERE x IS NOT NULL) leaves nulls out of an aggregate");
  lexer.expect(")");
  if (lexer.next_is("within"))
    lexer.refuse("there is no WITHIN GROUP; write quantile_cont(x, 0.5)");
  if (lexer.next_is("filter") && lexer.after_next().is("(")) {
    lexer.take();
    lexer.take();
    lexer.take_if("where");
    arguments.push_back(clause_at(place, "filter", {expression()}));
    lexer.expect(")");
  }
  if (lexer.take_if("over")) {
    const TextPlace of_window = lexer.place();
    arguments.push_back(
        clause_at(of_window, "over",
                  lexer.next_is("(") ? window() : Expressions{text_at(of_window, name())}));
  }
  return ParsedExpression::of(ParsedExpression::Kind::call,
                              function == "extract" ? "date_part" : function, std::move(arguments),
                              place);
}

void ExpressionParser::arguments_of(const std::string& function, Expressions& arguments) {
  const TextPlace place = lexer.place();
  if (function == "count" && lexer.take_if("*")) return;
  if (function == "extract") {
    const auto quoted = take_quoted_value();
    arguments.push_back(text_at(place, quoted ? *quoted : name()));
    lexer.expect("from");
    return arguments.push_back(expression());
  }
  const bool is_distinct = lexer.take_if("distinct");
  const bool trims = function.ends_with("trim");
  if (trims) lexer.take_if("from");
  if (parse_subquery && lexer.next().is_among("select with from values"))
    lexer.refuse("a subquery needs brackets of its own");
  do {
    arguments.push_back(expression());
  } while (lexer.take_if(",") ||
           (function == "substring" && (lexer.take_if("from") || lexer.take_if("for"))));
  if (trims && lexer.take_if("from")) arguments.insert(arguments.begin(), expression());
  if (is_distinct) arguments.push_back(clause_at(place, "distinct"));
  if (lexer.next_is("order")) arguments.push_back(order_by());
}

ParsedExpression ExpressionParser::order_by() {
  const TextPlace place = lexer.place();
  lexer.expect("order");
  lexer.expect("by");
  Expressions items;
  do {
    items.push_back(order_item());
  } while (lexer.take_if(","));
  return clause_at(place, "order by", std::move(items));
}

ParsedExpression ExpressionParser::order_item() { return order_of(expression()); }

ParsedExpression ExpressionParser::order_of(ParsedExpression key) {
  std::string how = lexer.next().is_among("asc desc") ? ascii_lower(lexer.take().text) : "asc";
  if (lexer.take_if("nulls") && !lexer.take_if("last")) {
    lexer.expect("first");
    how += " nulls first";
  }
  const TextPlace place = key.place;
  return clause_at(place, how, {std::move(key)});
}

std::vector<ParsedExpression> ExpressionParser::window() {
  Expressions clauses;
  lexer.expect("(");
  const TextPlace place = lexer.place();
  if (next_is_name() && !lexer.next().is_among("partition rows range groups"))
    clauses.push_back(text_at(place, name()));
  if (lexer.take_if("partition")) {
    lexer.expect("by");
    Expressions keys;
    do {
      keys.push_back(expression());
    } while (lexer.take_if(","));
    clauses.push_back(clause_at(place, "partition by", std::move(keys)));
  }
  if (lexer.next_is("order")) clauses.push_back(order_by());
  if (lexer.next().is_among("rows range")) {
    const TextPlace of_frame = lexer.place();
    const std::string unit = ascii_lower(lexer.take().text);
    const bool has_end = lexer.take_if("between");
    Expressions edges{frame_edge()};
    if (has_end) lexer.expect("and");
    edges.push_back(has_end ? frame_edge() : clause_at(of_frame, "current row"));
    clauses.push_back(clause_at(of_frame, unit, std::move(edges)));
  }
  if (lexer.next().is_among("groups exclude"))
    lexer.refuse("a frame is of ROWS or a RANGE, without EXCLUDE");
  lexer.expect(")");
  return clauses;
}

// A clause that is named "current row", or else preceding or following, with any offset.
ParsedExpression ExpressionParser::frame_edge() {
  const TextPlace place = lexer.place();
  if (lexer.take_if("current")) return lexer.expect("row"), clause_at(place, "current row");
  Expressions offset;
  if (!lexer.take_if("unbounded")) offset.push_back(expression());
  if (!lexer.next().is_among("preceding following"))
    lexer.refuse("`preceding` or `following` is missing here");
  return clause_at(place, ascii_lower(lexer.take().text), std::move(offset));
}

// Its arguments are conditions, each with its value, and then any other value.
ParsedExpression ExpressionParser::case_expression() {
  using Kind = ParsedExpression::Kind;
  const TextPlace place = lexer.place();
  const auto nested = nest();
  lexer.take();
  const auto subject = lexer.next_is("when") ? std::nullopt : std::optional(expression());
  Expressions arguments;
  std::size_t size = 0;
  lexer.expect("when");
  do {
    arguments.push_back(subject
                            ? ParsedExpression::of(Kind::call, "=", {*subject, expression()}, place)
                            : expression());
    if ((size += arguments.back().size) > largest_expression)
      place.refuse("an expression may have 50,000 parts");
    lexer.expect("then");
    arguments.push_back(expression());
  } while (lexer.take_if("when"));
  if (lexer.take_if("else")) arguments.push_back(expression());
  lexer.expect("end");
  return ParsedExpression::of(Kind::call, "case", std::move(arguments), place);
}

ParsedExpression ExpressionParser::interval() {
  const TextPlace place = lexer.place();
  lexer.take();
  Expressions arguments{operand()};
  if (lexer.next().is_among(
          "year years quarter quarters month months week weeks day days hour hours "
          "minute minutes second seconds millisecond milliseconds microsecond microseconds"))
    arguments.push_back(text_at(place, lexer.take().text));
  return ParsedExpression::of(ParsedExpression::Kind::call, "interval", std::move(arguments),
                              place);
}

// Its arguments are the value, the type's name, and any numbers in brackets after that.
ParsedExpression ExpressionParser::cast(std::string function, ParsedExpression value,
                                        const TextPlace& place) {
  std::string type(lexer.next().kind == Lexer::Kind::word ? type_named(lexer.next().text) : "");
  if (type.empty())
    lexer.refuse(
        "a type is needed here: BOOLEAN, INTEGER, BIGINT, DECIMAL(p, s), DOUBLE, VARCHAR, DATE, "
        "TIME, TIMESTAMP, TIMESTAMPTZ or INTERVAL");
  lexer.take();
  if (type == "double") lexer.take_if("precision");
  if (type == "timestamp" && lexer.next().is_among("with without") &&
      lexer.after_next().is("time")) {
    type += lexer.take().is("with") ? "tz" : "";
    lexer.take();
    lexer.expect("zone");
  }
  Expressions arguments;
  arguments.push_back(std::move(value));
  arguments.push_back(text_at(place, type));
  if ((type == "decimal" || type == "varchar") && lexer.next_is("(")) {
    const auto nested = nest();
    lexer.take();
    append_list(arguments, ")");
  }
  return ParsedExpression::of(ParsedExpression::Kind::call, std::move(function),
                              std::move(arguments), place);
}

}  // namespace rankfold::detail
