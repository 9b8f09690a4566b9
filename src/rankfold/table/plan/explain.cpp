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

template <class Kind, std::size_t Count>
const char* word_for(Kind kind, const std::array<const char*, Count>& words) {
  return words.at(static_cast<std::size_t>(kind));
}

struct NodeText {
  const Schema& columns;

  std::string shown(std::optional<ColumnId> id) const {
    return id ? shown(column_expr(*id, {})) : "";
  }
  std::string shown(const Expr& expr) const { return to_string(expr, &columns); }
  std::string shown(const KeyPart& part) const {
    return shown(part.values) + (part.values && part.texts ? " or else " : "") + shown(part.texts) +
           (part.descends ? " desc" : "") + (part.nulls_first ? " nulls first" : "");
  }
  std::string shown(const WindowNode::FrameEdge& edge) const {
    using enum WindowNode::FrameEdge::Kind;
    return edge.kind == rows    ? fmt::format("row {:+}", edge.rows)
           : edge.kind == value ? shown(edge.value)
           : edge.kind == peers ? "peers"
                                : "unbounded";
  }
  template <class Item>
  std::string shown(const std::vector<Item>& items) const {
    return shown_list(items, [this](const Item& item) { return shown(item); });
  }

  std::string operator()(const ScanNode& scan) const {
    const auto show = [this](const ScanColumn& column) {
      return fmt::format(
          "{} = {} {}", shown(column.id),
          word_for(column.kind, std::array{"slot", "written", "line", "row key", "file name",
                                           "places", "id", "line before", "line after"}),
          fmt::join(column.slots, " "));
    };
    std::string text =
        fmt::format("scan table {}: {}{}", scan.table + 1, shown_list(scan.columns, show),
                    scan.filter ? " where " + shown(*scan.filter) : "");
    for (const KeyFilterUse& filter : scan.key_filters)
      text +=
          fmt::format(", with {} among the keys of join {}",
                      shown(filter.values ? *filter.values : filter.texts.value()), filter.join);
    return text;
  }
  std::string operator()(const SharedNode& shared) const {
    return fmt::format("read shared rows {}: ", shared.plan + 1) +
           shown_list(shared.columns, [this](auto one) {
             return fmt::format("#{} = {}", one.first, shown(one.second));
           });
  }
  std::string operator()(const DocumentsNode& /*documents*/) const { return "scan documents"; }
  std::string operator()(const CorpusNode& corpus) const { return corpus.description(); }
  std::string operator()(const LinesNode& /*lines*/) const { return "scan lines"; }
  std::string operator()(const BatchesNode& batches) const { return "read " + batches.text; }
  std::string operator()(const ValuesNode& values) const {
    return fmt::format("values of {} rows ", values.rows) +
           shown_list(values.columns, [this](const auto& one) {
             return shown(one.first) + " = (" + shown(one.second) + ")";
           });
  }
  std::string operator()(const FilterNode& filter) const {
    return "filter " + shown(filter.condition);
  }
  std::string operator()(const ProjectNode& project) const {
    return "project " + shown_list(project.columns, [this](const auto& one) {
             return shown(one.first) + " = " + shown(one.second);
           });
  }
  std::string operator()(const FormatNode& format) const {
    return fmt::format("format #{} = {} as {}", format.line, shown(format.columns),
                       shown_list(format.schema, [](const ColumnSpec& spec) {
                         return spec.written_type().name();
                       }));
  }
  std::string operator()(const SortNode& sort) const {
    return "sort by " + shown(sort.key) + (sort.top ? fmt::format(", top {}", *sort.top) : "") +
           " [exchange by range]";
  }
  std::string operator()(const LimitNode& limit) const {
    return fmt::format("limit {} after {}", limit.count, limit.offset);
  }
  std::string operator()(const NumberNode& number) const {
    return fmt::format("number #{} = {}", number.number,
                       number.is_position ? "position" : "row id");
  }
  std::string operator()(const UnnestNode& unnest) const {
    return "unnest " +
           shown_list(unnest.lists_and_items,
                      [this](auto one) { return shown(one.second) + " in " + shown(one.first); }) +
           (unnest.separator ? fmt::format(" split at '{}'", *unnest.separator) : "");
  }
  std::string operator()(const UnionNode& all) const {
    return "union all " + shown_list(all.of_inputs, [this](const ColumnIds& ids) {
             return "(" + shown(ids) + ")";
           });
  }
  std::string operator()(const WindowNode& window) const {
    const auto show = [this](const WindowNode::WindowCall& call) {
      constexpr std::array kinds{"row_number", "rank",  "dense_rank", "count", "sum",
                                 "mean",       "least", "first",      "last"};
      const bool has_frame = call.kind >= WindowNode::WindowCall::Kind::count;
      return fmt::format(
          "#{} = {}({}){}", call.output, word_for(call.kind, kinds), shown(call.input),
          has_frame ? " from " + shown(call.frame[0]) + " to " + shown(call.frame[1]) : "");
    };
    return fmt::format(
        "window {} within ({}) in order of ({}){}{} [exchange by range]",
        shown_list(window.calls, show), shown(window.partition), shown(window.order),
        window.tie_breaker ? " and " + shown(window.tie_breaker) : "",
        window.top ? fmt::format(", top {} by #{}", window.top->second, window.top->first) : "");
  }
  std::string operator()(const DistinctNode& distinct) const {
    return "distinct " + shown(distinct.key) + " [exchange of keys by hash]";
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
      return fmt::format("#{} = {}{}", key.output, shown(key.input),
                         is_parsed ? " as " + widest_type(key.order).name() : "");
    };
    const auto show_call = [this](const AggregateNode::AggregateCall& call) {
      constexpr std::array kinds{"count",
                                 "sum",
                                 "mean",
                                 "min",
                                 "max",
                                 "sd",
                                 "quantile",
                                 "distinct",
                                 "variance",
                                 "correlation",
                                 "discrete quantile",
                                 "list"};
      const std::string more =
          call.is_quantile() ? shown(constant(call.fraction, Family::number)) : shown(call.second);
      return fmt::format("#{} = {}({}{})", call.output, word_for(call.kind, kinds),
                         shown(call.input), more.empty() ? "" : ", " + more);
    };
    return fmt::format("aggregate {} by ({}) [exchange of partial groups by {}]",
                       shown_list(aggregate.calls, show_call), shown_list(aggregate.keys, show_key),
                       aggregate.is_ordered ? "range" : "hash");
  }
  std::string operator()(const JoinNode& join) const {
    const char* const kind =
        join.mark ? "mark"
        : !join.for_second_partner.empty()
            ? "single"
            : word_for(join.type, std::array{"inner", "left", "outer", "semi", "anti"});
    std::string text = fmt::format("{} join {}", kind, join.encoded_key);
    if (join.mark) text += fmt::format(" into #{}", *join.mark);
    if (!join.keys[0].empty()) text += " on " + shown(join.keys[0]) + " = " + shown(join.keys[1]);
    if (join.condition) text += " where " + shown(*join.condition);
    if (const auto& rows = join.estimates)
      text += fmt::format(", about {:.0f} rows from {:.0f} and {:.0f}", rows->result,
                          rows->sides[0], rows->sides[1]);
    return text + fmt::format(" [{} first; broadcast of the right, or exchange by hash{}]",
                              join.is_left_small ? "left" : "right",
                              join.is_ordered ? " and position" : "");
  }
  std::string operator()(const DescribeNode& describe) const {
    return "describe " + shown_list(describe.columns, [this](const auto& one) {
             return shown(one.cells) + shown(one.values);
           });
  }
};

void explain_node(const PlanNode& node, const Schema& columns, std::size_t depth,
                  std::string& text) {
  text += fmt::format("{:{}}{} -> #{}\n", "", 2 * depth, explain(node, columns),
                      fmt::join(node.outputs, ", #"));
  for (const PlanNode& input : node.inputs) explain_node(input, columns, depth + 1, text);
}

}  // namespace

std::string explain(const PlanNode& node, const Schema& columns) {
  return std::visit(NodeText{columns}, node.step);
}

std::string explain(const QueryPlan& plan) {
  std::string text;
  explain_node(plan.root, plan.columns, 0, text);
  for (std::size_t number = 0; const PlanNode& shared : plan.shared) {
    text += fmt::format("shared rows {}\n", ++number);
    explain_node(shared, plan.columns, 1, text);
  }
  return text;
}

}  // namespace rankfold::detail
