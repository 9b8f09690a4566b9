#pragma once

// The optimizer's rules, in the order in which rewrite() applies them.

#include <set>

#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {

using IdSet = std::set<ColumnId>;

void push_down_filters(PlanNode& node);
void merge_sorts(PlanNode& node);
void push_limits_into_sorts(PlanNode& node);
void push_down_key_filters(PlanNode& node, const Schema& columns);
// Drops the columns and orders that nothing sees, and sets each node's outputs.
void prune(QueryPlan& plan);

IdSet columns_made_by(const PlanNode& node);  // and by all below it
// The input of a join from which a condition on these columns may drop rows beforehand.
PlanNode* input_to_filter(PlanNode& join, const ColumnIds& columns);

}  // namespace rankfold::detail
