#include "rankfold/table/plan/rewrites/rewrites.h"

#include <algorithm>

namespace rankfold::detail {
namespace {

void add_columns_made(const PlanNode& node, IdSet& made) {
  if (const auto* const scan = std::get_if<ScanNode>(&node.step)) {
    for (const ScanColumn& column : scan->columns) made.insert(column.id);
  } else if (const auto* const project = std::get_if<ProjectNode>(&node.step)) {
    for (const auto& column : project->columns) made.insert(column.first);
  } else if (const auto* const aggregate = std::get_if<AggregateNode>(&node.step)) {
    for (const auto& key : aggregate->keys) made.insert(key.output);
    for (const auto& call : aggregate->calls) made.insert(call.output);
  } else if (const auto* const describe = std::get_if<DescribeNode>(&node.step)) {
    made.insert(describe->outputs.begin(), describe->outputs.end());
  } else if (const auto* const documents = std::get_if<DocumentsNode>(&node.step)) {
    made.insert(documents->columns.begin(), documents->columns.end());
  } else if (const auto* const corpus = std::get_if<CorpusNode>(&node.step)) {
    for (const ColumnId column : corpus->columns_made()) made.insert(column);
  } else if (const auto* const lines = std::get_if<LinesNode>(&node.step)) {
    made.insert(lines->line);
  } else if (const auto* const batches = std::get_if<BatchesNode>(&node.step)) {
    for (const auto& column : batches->columns) made.insert(column.first);
  } else if (const auto* const values = std::get_if<ValuesNode>(&node.step)) {
    for (const auto& column : values->columns) made.insert(column.first);
  } else if (const auto* const unnest = std::get_if<UnnestNode>(&node.step)) {
    for (const auto& column : unnest->lists_and_items) made.insert(column.second);
  } else if (const auto* const all = std::get_if<UnionNode>(&node.step)) {
    made.insert(all->columns.begin(), all->columns.end());
  } else if (const auto* const window = std::get_if<WindowNode>(&node.step)) {
    for (const auto& call : window->calls) made.insert(call.output);
  } else if (const auto* const shared = std::get_if<SharedNode>(&node.step)) {
    for (const auto& column : shared->columns) made.insert(column.first);
  } else if (const auto* const number = std::get_if<NumberNode>(&node.step)) {
    made.insert(number->number);
  } else if (const auto* const join = std::get_if<JoinNode>(&node.step);
             join != nullptr && join->mark) {
    made.insert(*join->mark);
  }
  for (const PlanNode& input : node.inputs) add_columns_made(input, made);
}

}  // namespace

IdSet columns_made_by(const PlanNode& node) {
  IdSet made;
  add_columns_made(node, made);
  return made;
}

PlanNode* input_to_filter(PlanNode& join, const ColumnIds& columns) {
  const JoinType type = std::get<JoinNode>(join.step).type;
  const std::size_t sides = type == JoinType::inner ? 2 : (type == JoinType::outer ? 0 : 1);
  for (PlanNode& input : std::span(join.inputs).first(sides)) {
    if (std::ranges::includes(columns_made_by(input), columns)) return &input;
  }
  return nullptr;
}

void rewrite(QueryPlan& plan) {
  const auto rewrite_tree = [&](PlanNode& root) {
    push_down_filters(root);
    merge_sorts(root);
    push_limits_into_sorts(root);
    push_down_key_filters(root, plan.columns);
  };
  rewrite_tree(plan.root);
  std::ranges::for_each(plan.shared, rewrite_tree);
  prune(plan);
}

}  // namespace rankfold::detail
