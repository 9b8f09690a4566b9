#pragma once

// A query as it was written. The names of WITH have been replaced by their queries.

#include <memory>

#include "rankfold/expression/parser.h"

namespace rankfold::detail {

inline constexpr std::size_t most_joined_tables = 64;

enum class WrittenJoin : std::uint8_t { inner, left, right, full, semi, anti };

// It has paths, or a name, or a query, or it joins two others.
struct TableReference {
  struct ReadOption {
    std::string name;
    std::string value;
    TextPlace place;
  };

  TextPlace place;
  std::vector<std::string> paths = {};
  std::vector<ReadOption> options = {};
  std::string name = {};
  StatementPtr query = nullptr;
  std::string alias = {};
  std::vector<std::string> column_names = {};

  std::vector<TableReference> sides = {};
  WrittenJoin join = WrittenJoin::inner;
  std::optional<ParsedExpression> on = std::nullopt;
  std::vector<ParsedExpression> shared_columns = {};  // of USING

  // Calls `visit` with itself and all within it, from left to right.
  void for_each_table(FunctionRef<void(const TableReference&)> visit) const;
};

struct SelectItem {
  ParsedExpression value;  // a star has the columns that it excludes as its arguments
  std::string name;        // its alias, or else its text
  bool has_alias = false;
};

// Only a select has an order and a limit. Other statements are put into one for that.
struct Statement {
  enum class Kind { select, values, union_all, union_distinct, intersect, except };
  using Nodes = std::vector<ParsedExpression>;

  Kind kind = Kind::select;
  TextPlace place = {};
  std::vector<StatementPtr> inputs = {};  // of a set operation
  std::vector<Nodes> rows = {};           // of VALUES

  std::optional<TableReference> from = std::nullopt;
  std::vector<SelectItem> items = {};
  bool is_distinct = false;
  Nodes distinct_on = {};
  std::optional<ParsedExpression> where = std::nullopt;
  bool groups_by_all = false;
  Nodes groups = {};
  std::pair<std::size_t, std::size_t> rollup = {};  // the first of those that it has, and their end
  std::optional<ParsedExpression> having = std::nullopt;
  std::map<std::string, Nodes> windows = {};  // their clauses, by their names in lower case
  std::optional<ParsedExpression> qualify = std::nullopt;
  Nodes order = {};  // a star stands for ALL
  std::optional<ParsedExpression> limit = std::nullopt;
  std::optional<ParsedExpression> offset = std::nullopt;

  // With those of the statements that it reads, as often as it does.
  std::size_t selects = 1;
  std::size_t depth = 1;

  // Calls `visit` with each node of its own expressions.
  void for_each_node(FunctionRef<void(const ParsedExpression&)> visit) const;
  std::vector<StatementPtr> subqueries() const;  // in those expressions
};

// Throws a UsageError, which mostly points to the place.
StatementPtr parse_statement(const std::string& text, const QueryParameters& parameters);

}  // namespace rankfold::detail
