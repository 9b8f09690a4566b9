// The optimizer's rules: filter and limit pushdown, removal of needless orders, and column pruning.

#include <algorithm>
#include <set>

#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {
namespace {

using IdSet = std::set<ColumnId>;

void append_conjuncts(Expr condition, std::vector<Expr>& all) {
  if (condition.function != "and") return all.push_back(std::move(condition));
  for (Expr& part : condition.arguments) append_conjuncts(std::move(part), all);
}

bool may_have_faults(const Expr& condition) {
  const std::string& name = condition.function;
  const bool is_safe = name.empty() || name == "and" || name == "or" || name == "not" ||
                       name == "in" || name == "is null" || name.find_first_of("<=>") == 0;
  return !is_safe || std::ranges::any_of(condition.arguments, may_have_faults);
}

// Tests the rows as early as their columns are there, but never before a test that may guard it.
// Returns whether it has found a place below `node`, or in it.
bool push_down(const Expr& condition, PlanNode& node) {
  if (auto* const scan = std::get_if<ScanNode>(&node.step)) {
    std::vector<Expr> all;
    if (scan->filter) append_conjuncts(std::move(*scan->filter), all);
    all.push_back(condition);
    scan->filter = all.size() == 1 ? condition : predicate("and", std::move(all));
    return true;
  }
  const auto* const project = std::get_if<ProjectNode>(&node.step);
  const auto* const filter = std::get_if<FilterNode>(&node.step);
  const auto* const sort = std::get_if<SortNode>(&node.step);
  const ColumnIds used = condition.columns();
  const auto is_used = [&](const auto& column) {
    return std::ranges::binary_search(used, column.first);
  };
  const bool may_pass = project != nullptr  ? std::ranges::none_of(project->columns, is_used)
                        : filter != nullptr ? filter->counter.empty() && !may_have_faults(condition)
                                            : sort != nullptr && !sort->top;
  return may_pass && push_down(condition, node.inputs[0]);
}

PlanNode& below_projections(PlanNode& node) {
  return std::holds_alternative<ProjectNode>(node.step) ? below_projections(node.inputs[0]) : node;
}

// As for row_number() <= 3, where no other function needs the later rows.
void find_top_of_partitions(const Expr& condition, WindowNode& window) {
  using enum WindowNode::WindowCall::Kind;
  const bool is_bound = condition.function == "=" || condition.function.starts_with('<');
  if (!is_bound || !condition.arguments[0].is_column() || !condition.arguments[1].is_constant() ||
      std::ranges::any_of(window.calls, [](const auto& call) { return call.kind > dense_rank; }))
    return;
  const auto call = std::ranges::find(window.calls, condition.arguments[0].column,
                                      &WindowNode::WindowCall::output);
  if (call == window.calls.end() || call->kind == dense_rank) return;
  const double most = condition.arguments[1].value->decimal_at(0).to_double();
  if (most >= 1 && most < 1e15) window.top = {call->output, static_cast<std::uint64_t>(most)};
}

void push_down_filters(PlanNode& node) {
  for (PlanNode& input : node.inputs) push_down_filters(input);
  auto* const filter = std::get_if<FilterNode>(&node.step);
  if (filter == nullptr || !filter->counter.empty()) return;
  std::vector<Expr> parts;
  append_conjuncts(std::move(filter->condition), parts);
  auto* const window = std::get_if<WindowNode>(&below_projections(node.inputs[0]).step);
  std::vector<Expr> left;
  for (Expr& part : parts) {
    if (window != nullptr) find_top_of_partitions(part, *window);
    if ((!left.empty() && may_have_faults(part)) || !push_down(part, node.inputs[0]))
      left.push_back(std::move(part));
  }
  if (left.empty())
    node = PlanNode(std::move(node.inputs[0]));
  else
    filter->condition = left.size() == 1 ? std::move(left[0]) : predicate("and", std::move(left));
}

void push_limits_into_sorts(PlanNode& node) {
  for (PlanNode& input : node.inputs) push_limits_into_sorts(input);
  const auto* const limit = std::get_if<LimitNode>(&node.step);
  auto* const sort =
      limit != nullptr ? std::get_if<SortNode>(&below_projections(node.inputs[0]).step) : nullptr;
  if (sort == nullptr) return;
  sort->top = std::min(sort->top.value_or(UINT64_MAX), limit->offset + limit->count);
  if (limit->offset == 0) node = PlanNode(std::move(node.inputs[0]));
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
    drop_unseen_orders(input, passes_order_on
                                  ? is_order_seen
                                  : (aggregate == nullptr && !sorts_groups_by_key(node)));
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
    decltype(project.columns) kept;
    for (auto column = project.columns.rbegin(); column != project.columns.rend(); ++column) {
      if (needed.erase(column->first) > 0)
        need(kept.emplace_back(std::move(*column)).second.columns());
    }
    project.columns.assign(std::make_move_iterator(kept.rbegin()),
                           std::make_move_iterator(kept.rend()));
  }
  void operator()(DocumentsNode& /*documents*/) const {}
  void operator()(ValuesNode& values) const {
    std::erase_if(values.columns,
                  [&](const auto& column) { return !needed.contains(column.first); });
  }
  void operator()(LimitNode& /*limit*/) const {}
  void operator()(NumberNode& number) const { needed.erase(number.number); }
  void operator()(UnnestNode& unnest) const {
    for (const auto& [list, item] : unnest.lists_and_items) {
      needed.erase(item);
      need(list);
    }
  }
  void operator()(UnionNode& all) const {
    for (std::size_t i = all.columns.size(); i-- > 0;) {
      if (needed.contains(all.columns[i])) continue;
      all.columns.erase(all.columns.begin() + static_cast<std::ptrdiff_t>(i));
      for (ColumnIds& ids : all.of_inputs) ids.erase(ids.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  void operator()(WindowNode& window) const {
    std::erase_if(window.calls, [&](const auto& call) { return needed.erase(call.output) == 0; });
    need(window.partition);
    need(window.order);
    need(window.tie_breaker);
    for (const auto& call : window.calls) {
      need(call.input);
      for (const auto& edge : call.frame) {
        if (edge.kind == WindowNode::FrameEdge::Kind::value) need(edge.value);
      }
    }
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
    std::erase_if(aggregate.calls, [&](const auto& call) { return !needed.contains(call.output); });
    needed.clear();
    for (const auto& key : aggregate.keys) need(key.input);
    for (const auto& call : aggregate.calls) {
      need(call.input);
      need(call.second);
    }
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
  } else if (const auto* const documents = std::get_if<DocumentsNode>(&node.step)) {
    made.insert(documents->columns.begin(), documents->columns.end());
  } else if (const auto* const values = std::get_if<ValuesNode>(&node.step)) {
    for (const auto& column : values->columns) made.insert(column.first);
  } else if (const auto* const unnest = std::get_if<UnnestNode>(&node.step)) {
    for (const auto& column : unnest->lists_and_items) made.insert(column.second);
  } else if (const auto* const all = std::get_if<UnionNode>(&node.step)) {
    made.insert(all->columns.begin(), all->columns.end());
  } else if (const auto* const window = std::get_if<WindowNode>(&node.step)) {
    for (const auto& call : window->calls) made.insert(call.output);
  }
  for (const PlanNode& input : node.inputs) add_columns_made(input, made);
}

void prune_columns(PlanNode& node, IdSet needed) {
  node.outputs.assign(needed.begin(), needed.end());
  std::visit(ColumnPruner{needed}, node.step);
  if (const auto* const all = std::get_if<UnionNode>(&node.step)) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i)
      prune_columns(node.inputs[i], {all->of_inputs[i].begin(), all->of_inputs[i].end()});
    return;
  }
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
  push_down_filters(plan.root);
  push_limits_into_sorts(plan.root);
  drop_unseen_orders(plan.root, true);
  IdSet needed(plan.result.begin(), plan.result.end());
  needed.insert(plan.partition_keys.begin(), plan.partition_keys.end());
  prune_columns(plan.root, std::move(needed));
}

}  // namespace rankfold::detail
