// A recursive-descent parser for the conditions of --where.

#include "rankfold/expression/parser.h"

#include <re2/re2.h>

#include <algorithm>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/columns/text/parse_number.h"
#include "rankfold/columns/text/parse_time.h"
#include "rankfold/expression/lexer.h"

namespace rankfold::detail {
namespace {

class ConditionParser {
 public:
  explicit ConditionParser(const std::string& text) : lexer_(text) {}

  ParsedExpression parse() {
    ParsedExpression root = disjunction();
    if (lexer_.next().kind != Token::end) lexer_.refuse("`and` or `or` is missing here");
    return root;
  }

 private:
  using Kind = ParsedExpression::Kind;
  using Token = Lexer::Kind;

  static ParsedExpression call(std::string name, std::vector<ParsedExpression> arguments) {
    return {Kind::call, std::move(name), std::move(arguments)};
  }
  static ParsedExpression negated(ParsedExpression inner) {
    ParsedExpression negation = call("not", {});
    negation.arguments.push_back(std::move(inner));
    return negation;
  }

  ParsedExpression list_of(const char* word, ParsedExpression (ConditionParser::*part)()) {
    ParsedExpression list = call(word, {});
    do {
      list.arguments.push_back((this->*part)());
    } while (lexer_.take_if(word));
    return list.arguments.size() == 1 ? std::move(list.arguments[0]) : std::move(list);
  }
  ParsedExpression disjunction() { return list_of("or", &ConditionParser::conjunction); }
  ParsedExpression conjunction() { return list_of("and", &ConditionParser::nested); }

  ParsedExpression nested() {
    constexpr int deepest = 200;
    if (!lexer_.next_is("not") && !lexer_.next_is("(")) return predicate();
    if (++depth_ > deepest) lexer_.refuse("a condition may be nested 200 deep");
    const bool is_bracket = lexer_.take().text == "(";
    ParsedExpression inner = is_bracket ? disjunction() : negated(nested());
    if (is_bracket) lexer_.expect(")");
    --depth_;
    return inner;
  }

  ParsedExpression predicate() {
    const std::size_t place = lexer_.next().place;
    const ParsedExpression left = operand();
    if (lexer_.take_if("==")) return comparison("=", left, place);
    if (lexer_.take_if("!=") || lexer_.take_if("<>")) return negated(comparison("=", left, place));
    for (const char* sign : {"=", "<", "<=", ">", ">="}) {
      if (lexer_.take_if(sign)) return comparison(sign, left, place);
    }
    if (left.kind != Kind::field)
      lexer_.refuse("a field is needed here; write a name with spaces as \"a name\"", place);
    if (lexer_.take_if("is")) {
      const bool is_not = lexer_.take_if("not");
      lexer_.expect("null");
      return is_not ? negated(call("is null", {left})) : call("is null", {left});
    }
    if (lexer_.take_if("~")) return match(left, false);
    if (lexer_.take_if("!~")) return negated(match(left, false));
    return lexer_.take_if("not") ? negated(membership(left, place)) : membership(left, place);
  }

  ParsedExpression membership(const ParsedExpression& left, std::size_t place) {
    if (lexer_.take_if("like")) return match(left, true);
    if (lexer_.take_if("between")) {
      const ParsedExpression from = comparison(">=", left, place);
      lexer_.expect("and");
      return call("and", {from, comparison("<=", left, place)});
    }
    if (!lexer_.take_if("in"))
      lexer_.refuse("a comparison is needed here, such as =, <, in, like, ~ or is null");
    lexer_.expect("(");
    ParsedExpression list = call("in", {left});
    do {
      list.arguments.push_back(operand());
    } while (lexer_.take_if(","));
    lexer_.expect(")");
    return list;
  }

  ParsedExpression comparison(std::string sign, ParsedExpression left, std::size_t place) {
    ParsedExpression right = operand();
    if (left.kind != Kind::field) {
      std::swap(left, right);
      if (sign != "=") sign[0] = sign[0] == '<' ? '>' : '<';
    }
    if (left.kind != Kind::field)
      lexer_.refuse("neither side is a field; write a name with spaces as \"a name\"", place);
    return call(std::move(sign), {std::move(left), std::move(right)});
  }

  ParsedExpression match(const ParsedExpression& left, bool is_like) {
    if (lexer_.next().kind != Token::text)
      lexer_.refuse("a pattern in single quotes is needed here");
    const Lexer::Token given = lexer_.take();
    std::string pattern = given.text;
    if (is_like) {
      pattern = "(?s)\\A";
      for (const char c : given.text)
        pattern += c == '%' ? ".*" : (c == '_' ? "." : RE2::QuoteMeta({&c, 1}));
      pattern += "\\z";
    }
    if (const RE2 compiled(pattern, RE2::Quiet); !compiled.ok())
      lexer_.refuse("RE2 cannot read this expression: " + excerpt(compiled.error()), given.place);
    return call("~", {left, {Kind::text, pattern}});
  }

  ParsedExpression operand() {
    if (lexer_.next_is("null"))
      lexer_.refuse("nothing equals null; write `is null` or `is not null`");
    const auto is_next = [&](std::string_view word) { return lexer_.next_is(word); };
    if (lexer_.next().kind == Token::end || lexer_.next().kind == Token::sign ||
        std::ranges::any_of(split("and or not in is like", " "), is_next))
      lexer_.refuse("a field or a value is needed here");
    const bool is_boolean = is_next("true") || is_next("false");
    const bool may_be_time = is_next("date") || is_next("timestamp");
    const Lexer::Token token = lexer_.take();
    if (is_boolean) return {Kind::boolean, token.text};
    if (token.kind == Token::text) return {Kind::text, token.text};
    if (token.kind == Token::number) return number(token);
    if (may_be_time && lexer_.next().kind == Token::text) return time(lexer_.take());
    if (token.text.empty())
      lexer_.refuse("a field's name cannot be empty; text goes in single quotes", token.place);
    const bool is_numbered =
        token.kind == Token::word && token.text.starts_with('$') && is_digit(token.text[1]);
    return {Kind::field, token.text.substr(is_numbered ? 1 : 0)};
  }

  ParsedExpression number(const Lexer::Token& token) const {
    if (!parse_decimal(token.text, false))
      lexer_.refuse(
          "this is no number; write a time as date '2024-05-29', and text in single quotes",
          token.place);
    return {Kind::number, token.text};
  }

  ParsedExpression time(const Lexer::Token& token) const {
    const Times times = times_in(token.text);
    if (times.candidates == 0 || times.differ)
      lexer_.refuse("this is no time like '2024-05-29' or '2024-05-29 14:00'", token.place);
    return {Kind::time, token.text};
  }

  Lexer lexer_;
  int depth_ = 0;
};

}  // namespace

ParsedExpression parse_condition(const std::string& text) { return ConditionParser(text).parse(); }

}  // namespace rankfold::detail
