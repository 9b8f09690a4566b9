// Walks a plan from its root, and drops the columns and orders that nothing above needs.

#include <algorithm>

#include "rankfold/table/plan/rewrites/rewrites.h"

namespace rankfold::detail {
namespace {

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
    for (const KeyFilterUse& filter : scan.key_filters) need(filter.columns());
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
  void operator()(CorpusNode& corpus) const {
    for (const ColumnId made : corpus.columns_made()) needed.erase(made);
    need(corpus.columns_read());
  }
  void operator()(LinesNode& /*lines*/) const {}
  void operator()(BatchesNode& batches) const {
    std::erase_if(batches.columns,
                  [&](const auto& column) { return !needed.contains(column.first); });
  }
  void operator()(SharedNode& shared) const {
    std::erase_if(shared.columns,
                  [&](const auto& column) { return !needed.contains(column.first); });
  }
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
    if (join.mark) needed.erase(*join.mark);
    for (const KeyParts& key : join.keys) need(key);
    if (join.condition) need(join.condition->columns());
  }
  void operator()(DescribeNode& describe) const {
    needed.clear();
    for (const auto& column : describe.columns) {
      need(column.cells);
      need(column.values);
    }
  }
};

bool is_order_of_input_seen(const PlanNode& node, std::size_t input, bool is_order_seen) {
  const auto& step = node.step;
  if (const auto* const join = std::get_if<JoinNode>(&step))
    return is_order_seen &&
           (input == 0 || (join->takes_partners() && join->for_second_partner.empty()));
  if (const auto* const sort = std::get_if<SortNode>(&step))
    return !sort->has_no_ties && !sorts_groups_by_key(node);
  const bool passes_order_on =
      std::holds_alternative<FilterNode>(step) || std::holds_alternative<ProjectNode>(step) ||
      std::holds_alternative<UnnestNode>(step) || std::holds_alternative<UnionNode>(step);
  return passes_order_on ? is_order_seen : !std::holds_alternative<AggregateNode>(step);
}

bool has_no_effect(const PlanNode& node, const IdSet& needed, bool is_order_seen) {
  if (const auto* const sort = std::get_if<SortNode>(&node.step))
    return !sort->top && !is_order_seen;
  if (const auto* const number = std::get_if<NumberNode>(&node.step))
    return !needed.contains(number->number);
  const auto* const project = std::get_if<ProjectNode>(&node.step);
  return project != nullptr && std::ranges::none_of(project->columns, [&](const auto& column) {
           return needed.contains(column.first);
         });
}

struct Demand {
  IdSet columns = {};
  bool is_order_seen = false;
};

void prune_node(PlanNode& node, Demand demand, std::vector<Demand>& of_shared) {
  IdSet& needed = demand.columns;
  bool& is_order_seen = demand.is_order_seen;
  while (has_no_effect(node, needed, is_order_seen)) node = PlanNode(std::move(node.inputs[0]));
  node.outputs.assign(needed.begin(), needed.end());
  std::visit(ColumnPruner{needed}, node.step);
  // Both are quicker by hash than in order.
  if (auto* const aggregate = std::get_if<AggregateNode>(&node.step))
    aggregate->is_ordered &= is_order_seen;
  if (auto* const join = std::get_if<JoinNode>(&node.step)) join->is_ordered = is_order_seen;
  if (const auto* const shared = std::get_if<SharedNode>(&node.step)) {
    for (const auto& column : shared->columns)
      of_shared[shared->plan].columns.insert(column.second);
    of_shared[shared->plan].is_order_seen |= is_order_seen;
  }
  const auto* const all = std::get_if<UnionNode>(&node.step);
  for (std::size_t i = node.inputs.size(); i-- > 0;) {
    IdSet of_input;
    if (all != nullptr) {
      of_input.insert(all->of_inputs[i].begin(), all->of_inputs[i].end());
    } else if (i > 0) {
      of_input = columns_made_by(node.inputs[i]);
      std::erase_if(of_input, [&set = needed](ColumnId id) { return set.erase(id) == 0; });
    } else {
      of_input.swap(needed);
    }
    prune_node(node.inputs[i],
               {std::move(of_input), is_order_of_input_seen(node, i, is_order_seen)}, of_shared);
  }
}

}  // namespace

void prune(QueryPlan& plan) {
  Demand of_root{{plan.result.begin(), plan.result.end()}, true};
  of_root.columns.insert(plan.partition_keys.begin(), plan.partition_keys.end());
  std::vector<Demand> of_shared(plan.shared.size());
  prune_node(plan.root, std::move(of_root), of_shared);
  for (std::size_t i = plan.shared.size(); i-- > 0;)
    prune_node(plan.shared[i], of_shared[i], of_shared);
}

}  // namespace rankfold::detail
