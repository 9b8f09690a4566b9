// Prints a plan, a line for each node.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rankfold/table/plan/plan.h"

namespace rankfold::detail {
namespace {

template <class Items, class Show>
std::string shown_list(const Items& items, Show show) {
  std::string text;
  for (const auto& item : items) (text += text.empty() ? "" : ", ") += show(item);
  return text;
}

std::string shown(std::optional<ColumnId> id) { return id ? fmt::format("#{}", *id) : ""; }

std::string shown(const KeyParts& key) {
  return shown_list(key, [](const KeyPart& part) {
    return shown(part.values) + (part.values && part.texts ? " or else " : "") + shown(part.texts) +
           (part.descends ? " desc" : "");
  });
}

struct NodeText {
  std::string operator()(const ScanNode& scan) const {
    const auto show = [](const ScanColumn& column) {
      constexpr std::array kinds{"slot", "written", "line", "row key", "places"};
      return fmt::format("#{} = {} {}", column.id, kinds.at(static_cast<std::size_t>(column.kind)),
                         fmt::join(column.slots, " "));
    };
    return fmt::format("scan table {}: {}{}", scan.table + 1, shown_list(scan.columns, show),
                       scan.filter ? " where " + to_string(*scan.filter) : "");
  }
  std::string operator()(const FilterNode& filter) const {
    return "filter " + to_string(filter.condition);
  }
  std::string operator()(const ProjectNode& project) const {
    return "project " + shown_list(project.columns, [](const auto& one) {
             return shown(one.first) + " = " + to_string(one.second);
           });
  }
  std::string operator()(const FormatNode& format) const {
    return fmt::format("format #{} = #{} as {}", format.line, fmt::join(format.columns, ", #"),
                       shown_list(format.schema, [](const ColumnSpec& spec) {
                         return spec.written_type().name();
                       }));
  }
  std::string operator()(const SortNode& sort) const {
    return "sort by " + shown(sort.key) + (sort.top ? fmt::format(", top {}", *sort.top) : "");
  }
  std::string operator()(const DistinctNode& distinct) const {
    return "distinct " + shown(distinct.key);
  }
  std::string operator()(const SampleStep& sample) const {
    return fmt::format(
        "sample {}, seed {}",
        sample.size ? fmt::format("{} rows", *sample.size) : fmt::to_string(sample.fraction),
        sample.seed);
  }
  std::string operator()(const ExceptStep& /*except*/) const { return "except some positions"; }
  std::string operator()(const AggregateNode& aggregate) const {
    const auto show_key = [&](const AggregateNode::AggregateKey& key) {
      const bool is_parsed = aggregate.is_ordered && key.order != Family::text;
      return fmt::format("#{} = #{}{}", key.output, key.input,
                         is_parsed ? " as " + widest_type(key.order).name() : "");
    };
    const auto show_call = [](const AggregateNode::AggregateCall& call) {
      return fmt::format("#{} = {}({})", call.output, name_of(call.kind), shown(call.input));
    };
    return fmt::format("aggregate {} by {}{}", shown_list(aggregate.calls, show_call),
                       shown_list(aggregate.keys, show_key),
                       aggregate.is_ordered ? "" : ", in any order");
  }
  std::string operator()(const JoinNode& join) const {
    constexpr std::array types{"inner", "left", "outer", "semi", "anti"};
    return fmt::format("{} join on {} = {}", types.at(static_cast<std::size_t>(join.type)),
                       shown(join.keys[0]), shown(join.keys[1]));
  }
  std::string operator()(const DescribeNode& describe) const {
    return "describe " + shown_list(describe.columns, [](const auto& one) {
             return shown(one.cells) + shown(one.values);
           });
  }
};

void explain_node(const PlanNode& node, std::size_t depth, std::string& text) {
  text += fmt::format("{:{}}{} -> #{}\n", "", 2 * depth, std::visit(NodeText{}, node.step),
                      fmt::join(node.outputs, ", #"));
  for (const PlanNode& input : node.inputs) explain_node(input, depth + 1, text);
}

}  // namespace

std::string explain(const QueryPlan& plan) {
  std::string text;
  explain_node(plan.root, 0, text);
  return text;
}

}  // namespace rankfold::detail
