#pragma once

// From a Statement to the nodes of a plan.

#include "rankfold/sql/binder/query_inputs.h"
#include "rankfold/sql/binder/trees.h"
#include "rankfold/sql/planner/joins.h"

namespace rankfold::detail {

struct SharedTable {
  std::size_t plan;
  Relation rows;
};

struct BindingContext {
  Catalog& catalog;
  const QueryInputs& inputs;
  OpenTable open_table;
  std::map<const Statement*, SharedTable>& shared_tables;
  // Within a subquery, the columns of the query around it.
  std::function<std::optional<Tree>(const Tree& field)> find_outer = [](const Tree&) {
    return std::nullopt;
  };
};

// What ties a subquery to the query around it. Its rows are those for all outer rows together.
struct Correlation {
  std::vector<Expr> outer_keys;
  std::vector<Expr> inner_keys;  // its columns
  std::optional<Expr> condition;
  // An aggregate without GROUP BY has a row also for an outer row without a partner. Its select
  // list and HAVING are then to be computed after a left join.
  std::vector<Expr> totals;
  std::optional<Expr> having;
};

// Collective. Parses a query, and opens its inputs.
FrontEndStep sql_query(Job& job, const std::string& query, const SqlOptions& options, Views views);

// All are collective. Only with a Correlation may a SELECT name outer columns.
Relation bind_statement(const Statement& statement, const BindingContext& context);
Relation bind_select(const Statement& select, const BindingContext& context,
                     Correlation* correlation = nullptr);
Relation bind_table_of_query(const Statement& query, const BindingContext& context);  // in a FROM

// Its value, once `joins` have been made. With `is_condition`, unknown may count as false.
Expr bind_subquery(const Tree& node, bool is_condition, const BindingContext& context,
                   std::vector<RightSide>& joins);

// The input whose rows reach the result without being held back, if there is one.
Input* streamed_input_of(const Statement& statement, const QueryInputs& inputs);

void keep_distinct(RowsBinder& binder, std::span<const Expr> keys);

}  // namespace rankfold::detail
