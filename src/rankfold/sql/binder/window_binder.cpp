// Turns each window function into the few that the operator has. `lag` is the first value of a
// frame of one row, and `max` the least of some bytes that descend.

#include "rankfold/sql/binder/window_binder.h"

namespace rankfold::detail {
namespace {

using WindowFunction = WindowNode::WindowCall::Kind;
using Edge = WindowNode::FrameEdge;

bool is_total_of_partition(const WindowNode::WindowCall& call) {
  return call.kind >= WindowFunction::count && call.kind <= WindowFunction::least &&
         call.frame[0].kind == Edge::Kind::partition && call.frame[1].kind == Edge::Kind::partition;
}

}  // namespace

KeyParts WindowBinder::partition_key(std::span<const Expr> values) {
  KeyParts key;
  for (const Expr& given : values) {
    const Expr value =
        given.spec.type.is_nested() ? binder_.group_key(given) : binder_.as_value(given);
    key.push_back(binder_.compute(value.spec.holds_bytes() ? KeyExprs{.texts = value}
                                                           : KeyExprs{.values = value}));
  }
  return key;
}

Edge WindowBinder::edge_of(const ParsedExpression& edge, bool is_range,
                           const std::optional<Expr>& ordered, bool descends) {
  if (edge.text == "current row") return {is_range ? Edge::Kind::peers : Edge::Kind::rows};
  if (edge.arguments.empty()) return {};
  const bool precedes = edge.text == "preceding";
  if (!is_range)
    return {Edge::Kind::rows,
            static_cast<std::int64_t>(binder_.bind_count(edge.arguments[0])) * (precedes ? -1 : 1)};
  Expr offset = binder_.bind(edge.arguments[0]);
  if (offset.is_quoted())
    offset = ordered.value().spec.type.family() == Family::number
                 ? binder_.as_number(offset)
                 : binder_.formula("a::INTERVAL", {offset});
  if (!offset.is_constant() || offset.spec.holds_bytes() || offset.is_null() ||
      offset.value->decimal_at(0).digits < 0 || !offset.value->decimal_at(0).is_finite())
    throw UsageError("an offset is a constant from 0, such as 5 or INTERVAL 1 HOUR");
  if (offset.spec.type.id == TypeId::real && ordered.value().spec.type.id != TypeId::real)
    offset = binder_.formula("a::DECIMAL(38, 9)", {offset});
  return {.kind = Edge::Kind::value,
          .value = binder_
                       .compute(binder_.arithmetic(precedes == descends ? "+" : "-",
                                                   ordered.value(), offset))
                       .column};
}

WindowNode WindowBinder::window_of(const ParsedExpression& over, WindowCall& framed) {
  const auto items_of = [&](const char* name) {
    const ParsedExpression* const clause = over.clause(name);
    return clause != nullptr ? std::span<const ParsedExpression>(clause->arguments)
                             : std::span<const ParsedExpression>();
  };
  std::vector<Expr> partition;
  for (const ParsedExpression& key : items_of("partition by"))
    partition.push_back(binder_.bind(key));
  WindowNode window{partition_key(partition), {}};

  const bool is_range = over.clause("rows") == nullptr;
  const auto edges = items_of(is_range ? "range" : "rows");
  const auto order = items_of("order by");
  const bool has_offsets = is_range && std::ranges::any_of(edges, [](const ParsedExpression& edge) {
                             return !edge.arguments.empty();
                           });
  if (has_offsets && order.size() != 1)
    edges[0].place.refuse("a RANGE with an offset needs one key in ORDER BY");
  std::optional<Expr> ordered;
  for (const ParsedExpression& item : order) {
    item.place.guard([&] {
      ordered = binder_.bind(item.arguments[0]);
      if (has_offsets && !binder_.has_no_values(*ordered))
        ordered = binder_.compute(binder_.as_quantity(*ordered));
      window.order.push_back(binder_.compute(binder_.order_key(*ordered, item.text)));
    });
  }
  framed.frame[1].kind = order.empty() ? Edge::Kind::partition : Edge::Kind::peers;
  for (std::size_t side = 0; side < edges.size(); ++side) {
    const ParsedExpression& edge = edges[side];
    if (edge.arguments.empty() && edge.text == (side == 0 ? "following" : "preceding"))
      edge.place.refuse("a frame cannot have this edge here");
    framed.frame.at(side) = edge.place.guard(
        [&] { return edge_of(edge, is_range, ordered, has_offsets && window.order[0].descends); });
  }
  return window;
}

Expr WindowBinder::add(const WindowNode& window, WindowCall call, WindowFunction kind,
                       const std::optional<Expr>& input, const std::optional<ColumnSpec>& result,
                       const Expr* made_of) {
  call.kind = kind;
  if (input) call.input = binder_.compute(*input).column;
  Expr output = input ? binder_.add_column(result.value_or(spec_of_result(*input)),
                                           made_of != nullptr ? *made_of : *input)
                      : binder_.catalog.add({.type = Type::integer()}, {});
  call.output = output.column;
  const auto same = std::ranges::find_if(nodes_, [&](const WindowNode& node) {
    return node.partition == window.partition && node.order == window.order;
  });
  (same != nodes_.end() ? *same : nodes_.emplace_back(window)).calls.push_back(call);
  return output;
}

Expr WindowBinder::row_number(std::span<const Expr> partition, KeyParts order) {
  return add({partition_key(partition), std::move(order)}, {}, WindowFunction::row_number);
}

Expr WindowBinder::rows_in(std::span<const Expr> partition) {
  return add({partition_key(partition), {}}, {}, WindowFunction::count);
}

Expr WindowBinder::bind_aggregate(const ParsedExpression& call, const WindowNode& window,
                                  const WindowCall& framed) {
  const std::string& name = call.text;
  const bool has_filter = call.clause("filter") != nullptr;
  if (call.operands().empty() && !has_filter) return add(window, framed, WindowFunction::count);
  const Expr given = call.operands().empty() ? constant(1) : binder_.bind(call.arguments[0]);
  if (name == "count") {
    const Expr ones = binder_.filtered(binder_.formula("(a IS NOT NULL)::BIGINT", {given}), call);
    return binder_.formula("coalesce(a, 0)", {add(window, framed, WindowFunction::sum, ones)});
  }
  if (name == "sum" || name == "avg") {
    if (binder_.has_no_values(given)) return null_constant();
    const Expr terms = binder_.filtered(binder_.summand(given), call);
    return add(window, framed, name == "sum" ? WindowFunction::sum : WindowFunction::mean, terms,
               RowsBinder::spec_of_sum(terms, name == "avg"));
  }
  if (name != "min" && name != "max")
    throw UsageError("over a window there are count, sum, avg, min and max; " + name +
                     " needs GROUP BY");
  const Expr value = binder_.compute(binder_.filtered(binder_.carried(given), call));
  const Expr keyed = binder_.with_key(
      value, {binder_.sort_key(has_filter ? value : given, name == "min" ? "asc" : "desc")});
  return RowsBinder::without_key(
      add(window, framed, WindowFunction::least, keyed, std::nullopt, &value), value);
}

Expr WindowBinder::bind(const ParsedExpression& given) {
  const Function& function = *find_function(given.text);
  const ParsedExpression call = completed_call(given, function);
  const std::string& name = call.text;
  if (call.clause("distinct") != nullptr || call.clause("order by") != nullptr ||
      (call.clause("filter") != nullptr && function.kind == Function::Kind::window))
    throw UsageError(
        "this has a DISTINCT, an ORDER BY or a FILTER that a window function cannot have");
  WindowCall framed{};
  const WindowNode window = window_of(*call.clause("over"), framed);
  if (function.kind == Function::Kind::aggregate) return bind_aggregate(call, window, framed);
  if (call.operands().empty())
    return add(window, {},
               name == "rank"         ? WindowFunction::rank
               : name == "dense_rank" ? WindowFunction::dense_rank
                                      : WindowFunction::row_number);
  if (name == "ntile") {
    const auto parts = static_cast<std::int64_t>(binder_.bind_count(call.arguments[0]));
    if (parts == 0) throw UsageError("ntile needs at least one part");
    // The first parts have one row more.
    return binder_.formula(
        "1 + CASE WHEN a <= b % c * (b // c + 1) THEN (a - 1) // (b // c + 1) ELSE (a - 1 - b % c) "
        "// (b // c) END",
        {add(window, {}, WindowFunction::row_number), add(window, {}, WindowFunction::count),
         constant(parts)});
  }
  const Expr value = binder_.carried(binder_.bind(call.arguments[0]));
  if (name.ends_with("_value"))
    return add(window, framed, name == "first_value" ? WindowFunction::first : WindowFunction::last,
               value);

  const Int128 offset = binder_.bind_constant(call.arguments[1]).at_scale(0).value_or(INT64_MAX);
  if (offset > Int128{1} << 60U || offset < -(Int128{1} << 60U))
    call.arguments[1].place.refuse("a whole number of rows is needed here");
  framed.frame.fill(
      {Edge::Kind::rows, static_cast<std::int64_t>(name == "lag" ? -offset : offset)});
  Expr found = add(window, framed, WindowFunction::first, value);
  if (call.operands().size() == 2) return found;
  const Expr otherwise = binder_.bind(call.arguments[2]);
  return binder_.formula(
      "CASE WHEN a > 0 THEN b ELSE c END",
      {add(window, framed, WindowFunction::count), found,
       otherwise.is_constant() ? otherwise : binder_.compute(binder_.as_value(otherwise))});
}

void WindowBinder::finish() {
  // Totals of a whole partition can go with any order of it.
  for (WindowNode& node : nodes_) {
    const auto ordered = std::ranges::find_if(nodes_, [&](const WindowNode& other) {
      return other.partition == node.partition && !other.order.empty();
    });
    if (!node.order.empty() || ordered == nodes_.end() ||
        !std::ranges::all_of(node.calls, is_total_of_partition))
      continue;
    std::ranges::copy(std::exchange(node.calls, {}), std::back_inserter(ordered->calls));
  }
  std::erase_if(nodes_, [](const WindowNode& node) { return node.calls.empty(); });
  if (nodes_.size() > 100) throw UsageError("a SELECT may have 100 different windows");
  for (WindowNode& node : std::span(nodes_).subspan(nodes_.empty() ? 0 : 1))
    node.tie_breaker = binder_.row_id().column;
  for (WindowNode& node : std::exchange(nodes_, {})) {
    binder_.rows.add_node(std::move(node));
    binder_.rows.is_stored = true;
  }
}

}  // namespace rankfold::detail
