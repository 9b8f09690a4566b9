#pragma once

// From a Statement to the nodes of a plan.

#include "rankfold/sql/binder/query_inputs.h"
#include "rankfold/sql/binder/rows_binder.h"

namespace rankfold::detail {

struct BindingContext {
  Catalog& catalog;
  const QueryInputs& inputs;
  OpenTable open_table;
};

// Collective.
Relation bind_statement(const Statement& statement, const BindingContext& context);
Relation bind_select(const Statement& select, const BindingContext& context);

// The input whose rows reach the result without being held back, if there is one.
Input* streamed_input_of(const Statement& statement, const QueryInputs& inputs);

void keep_distinct(RowsBinder& binder, std::span<const Expr> keys);

}  // namespace rankfold::detail
