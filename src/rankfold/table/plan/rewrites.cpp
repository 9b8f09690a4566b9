// The optimizer's rules: filter pushdown, removal of needless orders, and column pruning.

#include <algorithm>
#include <set>

#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {
namespace {

using IdSet = std::set<ColumnId>;

void push_filters_into_scans(PlanNode& node) {
  for (PlanNode& input : node.inputs) push_filters_into_scans(input);
  auto* const filter = std::get_if<FilterNode>(&node.step);
  auto* const scan = filter != nullptr && filter->counter.empty()
                         ? std::get_if<ScanNode>(&node.inputs[0].step)
                         : nullptr;
  if (scan == nullptr) return;
  scan->filter =
      scan->filter ? predicate("and", {*scan->filter, filter->condition}) : filter->condition;
  node = PlanNode(std::move(node.inputs[0]));
}

// Then there are no ties.
bool sorts_groups_by_key(const PlanNode& node) {
  const auto* const sort = std::get_if<SortNode>(&node.step);
  const auto* const groups =
      sort != nullptr ? std::get_if<AggregateNode>(&node.inputs[0].step) : nullptr;
  return groups != nullptr &&
         std::ranges::all_of(groups->keys, [&](const AggregateNode::AggregateKey& key) {
           return std::ranges::any_of(sort->key, [&](const KeyPart& part) {
             return part.values.value_or(part.texts.value_or(0)) == key.output;
           });
         });
}

// An aggregate merges its groups more quickly by hash than in order.
void drop_unseen_orders(PlanNode& node, bool is_order_seen) {
  auto* const aggregate = std::get_if<AggregateNode>(&node.step);
  if (aggregate != nullptr) aggregate->is_ordered &= is_order_seen;
  const bool passes_order_on = std::holds_alternative<FilterNode>(node.step) ||
                               std::holds_alternative<ProjectNode>(node.step);
  for (PlanNode& input : node.inputs)
    drop_unseen_orders(input, passes_order_on ? is_order_seen
                                              : aggregate == nullptr && !sorts_groups_by_key(node));
}

// Turns what is needed of a node into what it needs of its inputs, and drops what it need not make.
struct ColumnPruner {
  IdSet& needed;

  void need(const ColumnIds& ids) const { needed.insert(ids.begin(), ids.end()); }
  void need(std::optional<ColumnId> id) const {
    if (id) needed.insert(*id);
  }
  void need(const KeyParts& key) const {
    for (const KeyPart& part : key) {
      need(part.values);
      need(part.texts);
    }
  }

  void operator()(ScanNode& scan) const {
    if (scan.filter) need(scan.filter->columns());
    std::erase_if(scan.columns,
                  [&](const ScanColumn& column) { return !needed.contains(column.id); });
  }
  void operator()(FilterNode& filter) const { need(filter.condition.columns()); }
  void operator()(ProjectNode& project) const {
    std::erase_if(project.columns,
                  [&](const auto& column) { return needed.erase(column.first) == 0; });
    for (const auto& column : project.columns) need(column.second.columns());
  }
  void operator()(FormatNode& format) const {
    needed.erase(format.line);
    need(format.columns);
  }
  void operator()(SortNode& sort) const { need(sort.key); }
  void operator()(DistinctNode& distinct) const { need(distinct.key); }
  void operator()(SampleStep& /*sample*/) const {}
  void operator()(ExceptStep& /*except*/) const {}
  void operator()(AggregateNode& aggregate) const {
    needed.clear();
    for (const auto& key : aggregate.keys) need(key.input);
    for (const auto& call : aggregate.calls) need(call.input);
  }
  void operator()(JoinNode& join) const {
    for (const KeyParts& key : join.keys) need(key);
  }
  void operator()(DescribeNode& describe) const {
    needed.clear();
    for (const auto& column : describe.columns) {
      need(column.cells);
      need(column.values);
    }
  }
};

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
  }
  for (const PlanNode& input : node.inputs) add_columns_made(input, made);
}

void prune_columns(PlanNode& node, IdSet needed) {
  node.outputs.assign(needed.begin(), needed.end());
  std::visit(ColumnPruner{needed}, node.step);
  if (node.inputs.size() == 2) {
    IdSet of_right;
    add_columns_made(node.inputs[1], of_right);
    std::erase_if(of_right, [&](ColumnId id) { return needed.erase(id) == 0; });
    prune_columns(node.inputs[1], std::move(of_right));
  }
  if (!node.inputs.empty()) prune_columns(node.inputs[0], std::move(needed));
  const auto* const project = std::get_if<ProjectNode>(&node.step);
  if (project != nullptr && project->columns.empty()) node = PlanNode(std::move(node.inputs[0]));
}

}  // namespace

void rewrite(QueryPlan& plan) {
  push_filters_into_scans(plan.root);
  drop_unseen_orders(plan.root, true);
  IdSet needed(plan.result.begin(), plan.result.end());
  needed.insert(plan.partition_keys.begin(), plan.partition_keys.end());
  prune_columns(plan.root, std::move(needed));
}

}  // namespace rankfold::detail
