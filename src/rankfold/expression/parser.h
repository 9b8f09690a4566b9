#pragma once

// From an expression's text to a tree whose names are not resolved yet.

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "rankfold/base/scoped_value.h"
#include "rankfold/expression/expr.h"
#include "rankfold/expression/lexer.h"

namespace rankfold::detail {

struct Statement;
using StatementPtr = std::shared_ptr<const Statement>;

struct ParsedExpression {
  // A subquery's text starts with `value`, `exists` or `in`. The last has the sought value as its
  // argument.
  enum class Kind { field, text, number, boolean, null, star, call, clause, bound, subquery };

  Kind kind;
  // A field's name, a value as it was written, or the name of a function, operator or clause.
  std::string text;
  // A call's clauses come last. Those of an aggregate are distinct, order by and filter, and those
  // of a window function over, partition by, order by, and rows or range.
  std::vector<ParsedExpression> arguments = {};
  TextPlace place = {};
  std::shared_ptr<const Expr> bound = nullptr;  // what a query has put in its place
  std::size_t height = 1;
  std::size_t size = 1;  // in nodes, without the values
  StatementPtr query = nullptr;

  // Throws a PlacedError if it is past the limits on height and size.
  static ParsedExpression of(Kind kind, std::string name, std::vector<ParsedExpression> arguments,
                             TextPlace place);
  bool is_call(std::string_view name) const { return kind == Kind::call && text == name; }
  std::span<const ParsedExpression> operands() const;  // the arguments without the clauses
  const ParsedExpression* clause(std::string_view name) const;
  bool operator==(const ParsedExpression& other) const {
    return kind == other.kind && text == other.text && arguments == other.arguments;
  }
};

inline constexpr std::size_t largest_expression = 50'000;

using QueryParameters = std::map<std::string, std::string>;

// Precedence climbing. Everything throws a PlacedError.
class ExpressionParser {
 public:
  ExpressionParser(std::string text, Grammar grammar, const QueryParameters* parameters = nullptr)
      : lexer(std::move(text), grammar), parameters_(parameters) {}

  Lexer lexer;
  std::function<StatementPtr(bool needs_columns)> parse_subquery;  // with its brackets

  ParsedExpression expression(int least_level = 0);
  // A clause that is named asc or desc, with "nulls first" after that if it applies.
  ParsedExpression order_item();
  ParsedExpression order_of(ParsedExpression key);
  std::vector<ParsedExpression> window();  // the clauses in its brackets
  bool next_is_name() const;               // and no reserved word
  std::string name();
  std::optional<std::string> take_quoted_value();  // or a parameter

  // Counts towards the limit on nesting while it lives.
  [[nodiscard]] ScopedValue<int> nest();

 private:
  using Expressions = std::vector<ParsedExpression>;

  ParsedExpression prefixed();
  ParsedExpression postfixed(ParsedExpression operand);
  ParsedExpression infix(ParsedExpression left, int level, const TextPlace& start);
  ParsedExpression membership(ParsedExpression left, const TextPlace& place);
  ParsedExpression match(ParsedExpression left, const TextPlace& place);
  ParsedExpression operand();
  ParsedExpression number(const std::string& sign, const TextPlace& place);
  ParsedExpression field();
  ParsedExpression function_call();
  void arguments_of(const std::string& function, Expressions& arguments);
  ParsedExpression order_by();
  ParsedExpression case_expression();
  ParsedExpression interval();
  ParsedExpression cast(std::string function, ParsedExpression value, const TextPlace& place);
  ParsedExpression frame_edge();
  void append_list(Expressions& list, std::string_view end);
  bool next_is_subquery() const;
  ParsedExpression subquery(const std::string& use, Expressions arguments, const TextPlace& place);

  const QueryParameters* parameters_;
  int depth_ = 0;
};

// The whole text.
ParsedExpression parse_expression(const std::string& text, Grammar grammar);
inline ParsedExpression parse_condition(const std::string& text) {
  return parse_expression(text, Grammar::condition);
}

}  // namespace rankfold::detail
