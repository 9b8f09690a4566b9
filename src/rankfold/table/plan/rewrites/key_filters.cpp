// The side of a join that is read first knows which keys there are. This tells the scans of the
// other side.

#include <algorithm>

#include "rankfold/table/plan/rewrites/rewrites.h"

namespace rankfold::detail {
namespace {

KeyFilterUse with_key(KeyFilterUse filter, const KeyPart& part, const Schema& columns) {
  const auto expr_of = [&](std::optional<ColumnId> id) {
    return id ? std::optional(column_expr(*id, columns[*id])) : std::nullopt;
  };
  filter.values = expr_of(part.values);
  filter.texts = expr_of(part.texts);
  return filter;
}

// A filter reports no faults, so it needs no places for them.
void drop_places(Expr& expr) {
  if (expr.function == "parse") expr.arguments.resize(3);
  for (Expr& argument : expr.arguments) drop_places(argument);
}

// False if the result is too costly to compute twice.
bool replace_in_filter(KeyFilterUse& filter, ColumnId column, const Expr& by) {
  constexpr std::size_t largest = 20;
  bool is_cheap = true;
  for (std::optional<Expr>* const expr : {&filter.values, &filter.texts}) {
    if (!*expr) continue;
    replace_column(**expr, column, by);
    drop_places(**expr);
    is_cheap &= (*expr)->size <= largest;
  }
  return is_cheap;
}

void push_key_filter(KeyFilterUse filter, PlanNode& node, const Schema& columns);

// Where this join equates the key with one of its other side, that is filtered too.
void push_through_join(const KeyFilterUse& filter, PlanNode& node, const Schema& columns) {
  const JoinNode& join = std::get<JoinNode>(node.step);
  if (PlanNode* const side = input_to_filter(node, filter.columns()))
    push_key_filter(filter, *side, columns);
  const auto is_same = [](const std::optional<Expr>& expr, std::optional<ColumnId> id) {
    return expr ? expr->is_column() && expr->column == id : !id;
  };
  for (std::size_t side = 0; side < 2 && join.needs_partners(); ++side) {
    const KeyParts& key = join.keys.at(side);
    const auto part = std::ranges::find_if(key, [&](const KeyPart& one) {
      return is_same(filter.values, one.values) && is_same(filter.texts, one.texts);
    });
    if (part == key.end()) continue;
    push_key_filter(
        with_key(filter, *(join.keys.at(1 - side).begin() + (part - key.begin())), columns),
        node.inputs[1 - side], columns);
  }
}

bool lets_key_filter_pass(const PlanNode& node) {
  const auto* const filter = std::get_if<FilterNode>(&node.step);
  const auto* const sort = std::get_if<SortNode>(&node.step);
  const auto* const number = std::get_if<NumberNode>(&node.step);
  return (filter != nullptr && filter->counter.empty()) || (sort != nullptr && !sort->top) ||
         (number != nullptr && !number->is_position);
}

void push_key_filter(KeyFilterUse filter, PlanNode& node, const Schema& columns) {
  if (auto* const scan = std::get_if<ScanNode>(&node.step)) {
    if (std::ranges::includes(columns_made_by(node), filter.columns()))
      scan->key_filters.push_back(std::move(filter));
    return;
  }
  if (std::holds_alternative<JoinNode>(node.step)) return push_through_join(filter, node, columns);
  if (const auto* const project = std::get_if<ProjectNode>(&node.step)) {
    for (auto column = project->columns.rbegin(); column != project->columns.rend(); ++column) {
      if (!replace_in_filter(filter, column->first, column->second)) return;
    }
  } else if (const auto* const groups = std::get_if<AggregateNode>(&node.step)) {
    if (groups->keys.empty() || groups->last_key_of_total) return;
    for (const auto& key : groups->keys)
      replace_in_filter(filter, key.output, column_expr(key.input, columns[key.input]));
    filter.may_pause = false;
  } else if (!lets_key_filter_pass(node)) {
    return;
  }
  push_key_filter(std::move(filter), node.inputs[0], columns);
}

}  // namespace

ColumnIds KeyFilterUse::columns() const {
  return predicate("", {values.value_or(constant(0)), texts.value_or(constant(0))}).columns();
}

void push_down_key_filters(PlanNode& node, const Schema& columns) {
  for (PlanNode& input : node.inputs) push_down_key_filters(input, columns);
  const auto* const join = std::get_if<JoinNode>(&node.step);
  // Without a planner, the left side mostly is a scan that goes straight into the hash table's
  // probe.
  if (join == nullptr || (join->is_left_small ? join->type == JoinType::outer
                                              : !join->needs_partners() || !join->estimates))
    return;
  const std::size_t later = join->is_left_small ? 1 : 0;
  for (std::size_t part = 0; const KeyPart& key : join->keys.at(later))
    push_key_filter(with_key({join->encoded_key, part++, {}, {}}, key, columns), node.inputs[later],
                    columns);
}

}  // namespace rankfold::detail
