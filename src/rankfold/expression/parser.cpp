// The operators and operands of expressions. parse_calls.cpp has what starts with a keyword.

#include "rankfold/expression/parser.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/parse_number.h"
#include "rankfold/columns/text/parse_time.h"

namespace rankfold::detail {
namespace {

using NodeKind = ParsedExpression::Kind;
using TokenKind = Lexer::Kind;

// From the loosest to the tightest.
enum Precedence : int {
  disjunction,
  conjunction,
  negating,
  null_test,
  comparing,
  matching,
  concatenation,
  additive,
  multiplicative,
  exponential,
  zoning,
  signing
};

std::optional<Precedence> precedence_of(const Lexer& lexer) {
  static constexpr std::array<std::string_view, zoning> operators{
      "or", "and", "",         "is",  "= == != <> < <= > >=", "not between in like ilike ~ !~",
      "||", "+ -", "* / // %", "^ **"};
  if (lexer.next_is("at") && lexer.after_next().is("time")) return zoning;
  const auto* const found = std::ranges::find_if(
      operators, [&](std::string_view words) { return lexer.next().is_among(words); });
  if (found == operators.end()) return std::nullopt;
  return static_cast<Precedence>(found - operators.begin());
}

template <class... Arguments>
ParsedExpression call_at(const TextPlace& place, std::string name, Arguments... given) {
  std::vector<ParsedExpression> arguments;
  (arguments.push_back(std::move(given)), ...);
  return ParsedExpression::of(NodeKind::call, std::move(name), std::move(arguments), place);
}

ParsedExpression negated_if(bool is_negated, ParsedExpression inner) {
  const TextPlace place = inner.place;
  return is_negated ? call_at(place, "not", std::move(inner)) : std::move(inner);
}

bool is_literal(const ParsedExpression& node) {
  return node.kind != NodeKind::field && node.kind < NodeKind::star;
}

}  // namespace

ParsedExpression ParsedExpression::of(Kind kind, std::string name,
                                      std::vector<ParsedExpression> arguments, TextPlace place) {
  constexpr std::size_t highest = 500;
  ParsedExpression node{kind, std::move(name), std::move(arguments), std::move(place)};
  for (const ParsedExpression& argument : node.arguments) {
    node.height = std::max(node.height, argument.height + 1);
    node.size += is_literal(argument) ? 0 : argument.size;
  }
  if (node.height > highest) node.place.refuse("an expression may be 500 operations deep");
  if (node.size > largest_expression) node.place.refuse("an expression may have 50,000 parts");
  return node;
}

std::span<const ParsedExpression> ParsedExpression::operands() const {
  return {arguments.begin(), std::ranges::find(arguments, Kind::clause, &ParsedExpression::kind)};
}

const ParsedExpression* ParsedExpression::clause(std::string_view name) const {
  const auto found = std::ranges::find_if(arguments, [&](const ParsedExpression& argument) {
    return argument.kind == Kind::clause && argument.text == name;
  });
  return found == arguments.end() ? nullptr : &*found;
}

ScopedValue<int> ExpressionParser::nest() {
  constexpr int deepest = 200;
  if (depth_ == deepest) lexer.refuse("brackets and calls may be nested 200 deep");
  return {depth_, depth_ + 1};
}

ParsedExpression ExpressionParser::expression(int least_level) {
  const TextPlace start = lexer.place();
  ParsedExpression left = prefixed();
  for (auto level = precedence_of(lexer); level && *level >= least_level;
       level = precedence_of(lexer))
    left = infix(std::move(left), *level, start);
  return left;
}

ParsedExpression ExpressionParser::prefixed() {
  if (!lexer.next().is_among("not - +")) return postfixed(operand());
  const TextPlace place = lexer.place();
  const auto nested = nest();
  if (lexer.take_if("not")) return call_at(place, "not", expression(negating));
  const std::string sign = lexer.take().text;
  if (lexer.next().kind == TokenKind::number) return postfixed(number(sign, place));
  return call_at(place, "*", expression(signing),
                 ParsedExpression{NodeKind::number, sign + "1", {}, place});
}

ParsedExpression ExpressionParser::postfixed(ParsedExpression value) {
  while (true) {
    const TextPlace place = lexer.place();
    if (lexer.take_if("::")) {
      value = cast("cast", std::move(value), place);
    } else if (lexer.take_if(".")) {
      value = call_at(place, "[]", std::move(value),
                      ParsedExpression{NodeKind::text, name(), {}, place});
    } else if (lexer.next_is("[")) {
      const auto nested = nest();
      lexer.take();
      ParsedExpression index = expression();
      lexer.expect("]");
      if (value.kind == NodeKind::field && index.kind == NodeKind::text)
        value.text += "." + index.text;
      else
        value = call_at(place, "[]", std::move(value), std::move(index));
    } else {
      if (lexer.next_is("->"))
        lexer.refuse("write a member as column.name, and an item as column[1]");
      return value;
    }
  }
}

ParsedExpression ExpressionParser::infix(ParsedExpression left, int level, const TextPlace& start) {
  const TextPlace place = lexer.place();
  if (level == matching) return membership(std::move(left), place);
  const std::string sign = ascii_lower(lexer.take().text);
  if (level <= conjunction) {
    Expressions parts;
    parts.push_back(std::move(left));
    do {
      parts.push_back(expression(level + 1));
    } while (lexer.take_if(sign));
    return ParsedExpression::of(NodeKind::call, sign, std::move(parts), place);
  }
  if (level == null_test) {
    const bool is_not = lexer.take_if("not");
    if (lexer.take_if("null"))
      return negated_if(is_not, call_at(place, "is null", std::move(left)));
    if (lexer.next().is_among("true false"))
      return negated_if(is_not, call_at(place, "is same", std::move(left), operand()));
    if (!lexer.take_if("distinct")) lexer.refuse("`null` or `distinct from` is missing here");
    lexer.expect("from");
    return negated_if(!is_not, call_at(place, "is same", std::move(left), expression(comparing)));
  }
  if (level == zoning) {
    lexer.expect("time");
    lexer.expect("zone");
    return call_at(place, "timezone", expression(signing), std::move(left));
  }
  ParsedExpression right = expression(level + 1);
  if (level != comparing)
    return call_at(place, level == exponential ? "power" : sign, std::move(left), std::move(right));
  if (lexer.grammar == Grammar::condition && is_literal(left) && is_literal(right))
    start.refuse("neither side is a field; write a name with spaces as \"a name\"");
  if (lexer.grammar == Grammar::condition && right.kind == NodeKind::null)
    right.place.refuse("nothing equals null; write `is null` or `is not null`");
  const bool differs = sign == "!=" || sign == "<>";
  return negated_if(differs, call_at(place, differs || sign == "==" ? "=" : sign, std::move(left),
                                     std::move(right)));
}

ParsedExpression ExpressionParser::membership(ParsedExpression left, const TextPlace& place) {
  if (lexer.grammar == Grammar::condition && left.kind == NodeKind::text && !lexer.next_is("in"))
    left.place.refuse("a field is needed here; write a name with spaces as \"a name\"");
  if (lexer.next().is_among("~ !~")) return match(std::move(left), place);
  const bool is_not = lexer.take_if("not");
  if (!lexer.next().is_among("between in like ilike"))
    lexer.refuse("`in`, `like` or `between` is missing here");
  const std::string word = ascii_lower(lexer.take().text);
  Expressions arguments;
  arguments.push_back(std::move(left));
  if (word == "in") {
    if (next_is_subquery()) return negated_if(is_not, subquery("in", std::move(arguments), place));
    const auto nested = nest();
    lexer.expect("(");
    append_list(arguments, ")");
  } else {
    arguments.push_back(expression(matching + 1));
    if (word == "between") lexer.expect("and");
    if (word == "between" || lexer.take_if("escape")) arguments.push_back(expression(matching + 1));
  }
  return negated_if(is_not,
                    ParsedExpression::of(NodeKind::call, word, std::move(arguments), place));
}

ParsedExpression ExpressionParser::match(ParsedExpression left, const TextPlace& place) {
  if (lexer.grammar == Grammar::sql)
    lexer.refuse("a query has no ~; write regexp_matches(text, 'pattern')");
  const bool is_not = lexer.take().text == "!~";
  if (lexer.next().kind != TokenKind::text)
    lexer.refuse("a pattern in single quotes is needed here");
  if (const RE2 compiled(lexer.next().text, RE2::Quiet); !compiled.ok())
    lexer.refuse("RE2 cannot read this expression: " + excerpt(compiled.error()));
  return negated_if(is_not, call_at(place, "regexp_matches", std::move(left), operand()));
}

void ExpressionParser::append_list(Expressions& list, std::string_view end) {
  do {
    list.push_back(expression());
  } while (lexer.take_if(","));
  lexer.expect(end);
}

bool ExpressionParser::next_is_subquery() const {
  return parse_subquery && lexer.next_is("(") &&
         lexer.after_next().is_among("select with from values");
}

ParsedExpression ExpressionParser::subquery(const std::string& use, Expressions arguments,
                                            const TextPlace& place) {
  const TextPlace start = lexer.place();
  StatementPtr query = parse_subquery(use != "exists");
  ParsedExpression node = ParsedExpression::of(NodeKind::subquery, use + lexer.text_since(start),
                                               std::move(arguments), place);
  node.query = std::move(query);
  return node;
}

std::optional<std::string> ExpressionParser::take_quoted_value() {
  const Lexer::Token& next = lexer.next();
  if (next.kind == TokenKind::text) return lexer.take().text;
  if (lexer.grammar != Grammar::sql || next.kind != TokenKind::word || !next.text.starts_with('$'))
    return std::nullopt;
  const std::string wanted = next.text.substr(1);
  if (parameters_ != nullptr && parameters_->contains(wanted))
    return lexer.take(), parameters_->at(wanted);
  lexer.refuse(fmt::format("{} has no value; give it one with --param {}=VALUE", excerpt(next.text),
                           wanted));
}

ParsedExpression ExpressionParser::operand() {
  const TextPlace place = lexer.place();
  if (auto value = take_quoted_value()) return {NodeKind::text, std::move(*value), {}, place};
  const Lexer::Token& next = lexer.next();
  if (next.kind == TokenKind::number) return number("", place);
  if (lexer.take_if("null")) return {NodeKind::null, "", {}, place};
  if (next.is_among("true false"))
    return {NodeKind::boolean, ascii_lower(lexer.take().text), {}, place};
  if (next_is_subquery()) return subquery("value", {}, place);
  if (next.is_among("( [")) {
    const auto nested = nest();
    Expressions items;
    if (lexer.take().text == "[") {
      if (!lexer.take_if("]")) append_list(items, "]");
      return ParsedExpression::of(NodeKind::call, "list_value", std::move(items), place);
    }
    ParsedExpression inner = expression();
    lexer.expect(")");
    return inner;
  }
  if (next.kind != TokenKind::word || next.is_among("and or in is like")) return field();

  // In a condition, a field may be named as any other keyword is.
  const Lexer::Token second = lexer.after_next();
  const bool has_operand = second.kind != TokenKind::end && second.kind != TokenKind::sign &&
                           !second.is_among("and or not in is like ilike between then else end");
  const bool has_value = second.kind == TokenKind::text || second.text.starts_with('$');
  if (next.is("case") && (has_operand || second.is("(") || lexer.grammar == Grammar::sql))
    return case_expression();
  if (next.is("interval") && (has_value || second.kind == TokenKind::number || second.is("(")))
    return interval();
  if (has_value && next.is_among("date time timestamp timestamptz")) {
    const std::string type = ascii_lower(lexer.take().text);
    ParsedExpression value = operand();
    if (const Times times = times_in(value.text);
        type != "time" && (value.kind != NodeKind::text || times.candidates == 0 || times.differ))
      value.place.refuse("this is no time like '2024-05-29' or '2024-05-29 14:00'");
    // There, `date` has never cut a clock off.
    const bool is_whole = lexer.grammar == Grammar::condition && type == "date" &&
                          times_in(value.text).time.has_clock;
    return call_at(place, "cast", std::move(value),
                   ParsedExpression{NodeKind::text, is_whole ? "timestamp" : type, {}, place});
  }
  if (parse_subquery && second.is("(") && next.is_among("any all some"))
    lexer.refuse("there is no ANY or ALL; write IN, EXISTS, or a comparison with min() or max()");
  if (parse_subquery && second.is("(") && lexer.take_if("exists"))
    return subquery("exists", {}, place);
  return second.is("(") ? function_call() : field();
}

ParsedExpression ExpressionParser::number(const std::string& sign, const TextPlace& place) {
  const std::string text = (sign == "-" ? sign : "") + lexer.take().text;
  if (!parse_decimal(text, false))
    place.refuse("this is no number; write a time as date '2024-05-29', and text in single quotes");
  return {NodeKind::number, text, {}, place};
}

bool ExpressionParser::next_is_name() const {
  const std::string_view reserved =
      lexer.grammar == Grammar::condition
          ? "and or not in is like"
          : "all and anti as asc asof between by case cast cross desc distinct else end except "
            "fetch from "
            "full group having ilike in inner intersect into is join lateral left like limit "
            "natural not "
            "null offset on or order pivot positional qualify right select semi tablesample then "
            "union unpivot using when where window with";
  return lexer.next().kind == TokenKind::quoted_name ||
         (lexer.next().kind == TokenKind::word && !lexer.next().is_among(reserved));
}

std::string ExpressionParser::name() {
  if (lexer.next().kind != TokenKind::word && lexer.next().kind != TokenKind::quoted_name)
    lexer.refuse("a name is needed here");
  if (lexer.next().text.empty()) lexer.refuse("a name cannot be empty; text goes in single quotes");
  return lexer.take().text;
}

ParsedExpression ExpressionParser::field() {
  const TextPlace place = lexer.place();
  const bool is_word = lexer.next().kind == TokenKind::word;
  if (!next_is_name())
    lexer.refuse(is_word && lexer.grammar == Grammar::sql
                     ? "a column or a value is needed here; a name that is a keyword goes in "
                       "\"double quotes\""
                     : "a field or a value is needed here");
  std::string path = name();
  if (is_word && path.starts_with('$') && is_digit(path[1])) path.erase(0, 1);
  while (lexer.take_if(".")) {
    if (lexer.take_if("*")) return {NodeKind::star, path, {}, place};
    path += "." + name();
  }
  return {NodeKind::field, std::move(path), {}, place};
}

ParsedExpression parse_expression(const std::string& text, Grammar grammar) {
  ExpressionParser parser(text, grammar);
  ParsedExpression root = parser.expression();
  if (parser.lexer.next().kind != TokenKind::end)
    parser.lexer.refuse("an operator is missing here, such as =, <, in, like, `and` or `or`");
  return root;
}

}  // namespace rankfold::detail
