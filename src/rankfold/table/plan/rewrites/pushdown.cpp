// Moves filters towards the scans, and limits and tie-breakers into sorts.

#include <algorithm>

#include "rankfold/table/plan/rewrites/rewrites.h"

namespace rankfold::detail {
namespace {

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
  if (std::holds_alternative<JoinNode>(node.step)) {
    PlanNode* const side = may_have_faults(condition) ? nullptr : input_to_filter(node, used);
    return side != nullptr && push_down(condition, *side);
  }
  if (const auto* const number = std::get_if<NumberNode>(&node.step))
    return !number->is_position && !std::ranges::binary_search(used, number->number) &&
           push_down(condition, node.inputs[0]);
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

}  // namespace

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

// A sort above one without ties takes over that one's key.
void merge_sorts(PlanNode& node) {
  for (PlanNode& input : node.inputs) merge_sorts(input);
  auto* const sort = std::get_if<SortNode>(&node.step);
  if (sort == nullptr || sort->has_no_ties) return;
  PlanNode* below = node.inputs.data();
  while (std::holds_alternative<ProjectNode>(below->step) ||
         std::holds_alternative<FilterNode>(below->step) ||
         std::holds_alternative<FormatNode>(below->step))
    below = below->inputs.data();
  const auto* const earlier = std::get_if<SortNode>(&below->step);
  if (earlier == nullptr || !earlier->has_no_ties || earlier->top) return;
  std::ranges::copy(earlier->key, std::back_inserter(sort->key));
  sort->has_no_ties = true;
  *below = PlanNode(std::move(below->inputs[0]));
}

}  // namespace rankfold::detail
