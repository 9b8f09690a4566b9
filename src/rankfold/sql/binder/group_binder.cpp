// Turns each aggregate into the few that the operator has.
//
// | Aggregate                      | Becomes |
// |--------------------------------|-----------------------------------------------------------------|
// | with FILTER                    | the same, of a value that is null in the other rows | | with
// DISTINCT, other than count | the same, of the rows that a window numbers 1 for their value  | |
// first, last, arg_min, arg_max  | the least or greatest of values behind their sort keys | | mode
// | arg_max, by a window's count of each value                      | | string_agg | a list, which
// is then joined                                    | | ROLLUP                         | a copy of
// each row for each level, with that as one more key    |

#include "rankfold/sql/binder/group_binder.h"

#include "rankfold/columns/nested.h"

namespace rankfold::detail {
namespace {

ColumnSpec count_spec() { return {.type = Type::integer()}; }
Expr is_not_null(Expr value) { return negation(is_null(std::move(value))); }

}  // namespace

GroupBinder::GroupBinder(RowsBinder& binder, std::span<const Expr> keys,
                         std::pair<std::size_t, std::size_t> rollup)
    : binder_(binder), windows_(binder), rollup_(rollup) {
  for (const Expr& key : keys) keys_.push_back(binder.compute(binder.group_key(key)));
  if (const std::size_t levels = rollup.second - rollup.first; levels > 0) {
    std::vector<Expr> numbers;
    for (std::size_t level = 0; level <= levels; ++level)
      numbers.push_back(constant(static_cast<std::int64_t>(level)));
    const Expr list = binder.compute(
        folded(call("list_value", std::move(numbers), {.type = list_of(count_spec())})));
    const Expr left_out = keys_.emplace_back(binder.catalog.add(count_spec(), {}));
    binder.rows.add_node(UnnestNode{{{list.column, left_out.column}}});
    for (std::size_t i = rollup.first; i < rollup.second; ++i)
      keys_[i] = binder.compute(when(
          binder.comparison("<", left_out, constant(static_cast<std::int64_t>(rollup.second - i))),
          keys_[i]));
    if (levels == keys.size()) node_.last_key_of_total = levels;
  }
  for (const Expr& key : keys_) {
    const Family family =
        key.spec.storage != Storage::native ? binder.rows.family_of(key) : Family::text;
    ColumnSpec spec = key.spec;
    spec.is_nullable = true;
    Catalog::Lineage lineage = binder.catalog.lineage_of(key);
    if (lineage.kind == Catalog::Lineage::Kind::read)
      lineage.kind = Catalog::Lineage::Kind::derived;
    const Expr& result =
        key_results_.emplace_back(binder.catalog.add(std::move(spec), std::move(lineage)));
    node_.keys.push_back(
        {key.column, result.column, family >= Family::number ? family : Family::text});
  }
}

Expr GroupBinder::is_left_out(std::size_t key) {
  if (key < rollup_.first || key >= rollup_.second) return constant(0);
  return binder_.formula(
      "(a >= b)::BIGINT",
      {key_results_.back(), constant(static_cast<std::int64_t>(rollup_.second - key))});
}

// They put the rows in another order, so those are numbered first.
void GroupBinder::add_windows() {
  binder_.row_id();
  windows_.finish();
}

Expr GroupBinder::kept(Expr value) const {
  return condition_ ? when(*condition_, std::move(value)) : value;
}

std::vector<Expr> GroupBinder::keys_and(std::vector<Expr> more) const {
  more.insert(more.begin(), keys_.begin(), keys_.end());
  return more;
}

Expr GroupBinder::add(CallKind kind, const std::optional<Expr>& input, ColumnSpec result,
                      const Expr* made_of) {
  Expr output =
      binder_.add_column(std::move(result), made_of != nullptr ? *made_of : input.value_or(Expr{}));
  node_.calls.push_back(
      {kind, input ? std::optional(binder_.compute(*input).column) : std::nullopt, output.column});
  return output;
}

// The operator gives these as exact numbers.
Expr GroupBinder::add_numbers(CallKind kind, const Expr& values, const ColumnSpec& result,
                              const Decimal& fraction) {
  const bool is_real = result.type.id == TypeId::real;
  Expr found =
      add(kind, values, is_real ? ColumnSpec{.type = widest_type(Family::number)} : result);
  node_.calls.back().fraction = fraction;
  return is_real ? call("cast", exprs_of(std::move(found)), result) : found;
}

Expr GroupBinder::bind_extreme(CallKind kind, const Expr& given) {
  const Family family = binder_.rows.likely_family(given);
  if (given.spec.type.is_nested()) refuse_type(given, "a value that has an order");
  const Expr value =
      kept(family >= Family::number && family != Family::text ? binder_.as_quantity(given)
                                                              : binder_.carried(given));
  if (!value.spec.holds_bytes()) return add_numbers(kind, value, spec_of_result(value));
  if (!binder_.is_uncounted_json(given)) return add(kind, value, spec_of_result(value));
  const Expr keyed =
      when(is_not_null(value), binder_.with_key(value, {binder_.sort_key(given, "asc")}));
  return RowsBinder::without_key(add(kind, keyed, keyed.spec), value);
}

Expr GroupBinder::bind_quantile(const ParsedExpression& call, const Expr& given,
                                const Decimal& fraction) {
  const Family family = binder_.rows.likely_family(given);
  if ((family == Family::text || family == Family::boolean) && call.text != "quantile_cont") {
    const Expr value = binder_.compute(kept(binder_.as_value(given)));
    const std::vector<Expr> partition = keys_and({is_null(value)});
    const Expr place =
        windows_.row_number(partition, {binder_.compute(binder_.order_key(value, "asc"))});
    condition_ = binder_.formula(
        "a >= b * c", {place, windows_.rows_in(partition),
                       binder_.as_number(constant(to_string(constant(fraction, Family::number))))});
    add_windows();
    return bind_extreme(CallKind::min, value);
  }
  const Expr values = kept(binder_.as_quantity(given));
  if (call.text == "quantile_disc")
    return add_numbers(CallKind::discrete_quantile, values, spec_of_result(values), fraction);
  return add_numbers(CallKind::quantile, values, RowsBinder::spec_of_sum(values, true), fraction);
}

Expr GroupBinder::bind_quantiles(const ParsedExpression& call, const Expr& given) {
  if (call.text == "median") return bind_quantile(call, given, {5, 1});
  const ParsedExpression& asked = call.arguments[1];
  const std::optional<Expr> condition = condition_;
  const auto bind_one = [&](const ParsedExpression& node) {
    const Decimal fraction = binder_.bind_constant(node).rounded(15);
    if (fraction.digits < 0 || compare(fraction, {1}) > 0)
      node.place.refuse("a quantile is at a fraction from 0 to 1");
    condition_ = condition;
    return bound_node(bind_quantile(call, given, fraction), node.place);
  };
  if (!asked.is_call("list_value") || asked.arguments.empty()) return binder_.bind(bind_one(asked));
  const ParsedExpression list = with_arguments(asked, bind_one);
  return when(is_not_null(binder_.bind(list.arguments[0])), binder_.bind(list));
}

Expr GroupBinder::bind_correlation(const ParsedExpression& call, const Expr& given) {
  const Expr x = binder_.compute(kept(binder_.as_number(given)));
  const Expr y = binder_.compute(kept(binder_.as_number(binder_.bind(call.arguments[1]))));
  Expr result = add(CallKind::correlation, when(is_not_null(y), x), {.type = Type::real()});
  node_.calls.back().second = binder_.compute(when(is_not_null(x), y)).column;
  return result;
}

Expr GroupBinder::bind_in_order(const ParsedExpression& call, const Expr& given) {
  const std::string& name = call.text;
  const bool is_list = name == "list" || name == "string_agg";
  Expr value = name == "list" ? binder_.as_item(given) : binder_.carried(given);
  if (name == "string_agg") value = binder_.formula("a::VARCHAR", {binder_.rows.with_nulls(given)});
  value = binder_.compute(kept(std::move(value)));
  std::vector<Expr> conditions;
  if (condition_) conditions.push_back(*condition_);
  if (name != "first" && name != "last" && name != "list") conditions.push_back(is_not_null(value));

  std::vector<Expr> keys;
  if (name == "mode") {
    keys.push_back(binder_.sort_key(windows_.rows_in(keys_and({value})), "desc"));
    add_windows();
  }
  if (name.starts_with("arg_")) {
    const Expr measure = binder_.bind(call.arguments[1]);
    conditions.push_back(is_not_null(binder_.rows.with_nulls(measure)));
    keys.push_back(binder_.sort_key(measure, name == "arg_min" ? "asc" : "desc"));
  }
  if (const ParsedExpression* const order = call.clause("order by")) {
    for (const ParsedExpression& item : order->arguments)
      keys.push_back(binder_.sort_key(binder_.bind(item.arguments[0]), item.text));
  }
  keys.push_back(binder_.sort_key(binder_.row_id(), "asc"));
  Expr keyed = binder_.with_key(value, std::move(keys));
  if (!conditions.empty()) keyed = when(all_of(std::move(conditions)), std::move(keyed));
  if (!is_list)
    return RowsBinder::without_key(
        add(name == "last" ? CallKind::max : CallKind::min, keyed, keyed.spec, &value), value);

  Expr list = add(CallKind::list, keyed, {.type = list_of(spec_of_result(value))});
  if (name == "list") return list;
  const Expr separator = binder_.bind(call.arguments[1]);
  if (!separator.is_quoted())
    call.arguments[1].place.refuse("a separator in single quotes is needed here");
  return binder_.formula("array_to_string(a, b)", {list, separator});
}

Expr GroupBinder::bind(const ParsedExpression& written) {
  const ParsedExpression call = completed_call(written, *find_function(written.text));
  const std::string& name = call.text;
  const ParsedExpression* const filter = call.clause("filter");
  condition_.reset();
  if (filter != nullptr) condition_ = binder_.compute(binder_.bind_condition(filter->arguments[0]));
  if (call.operands().empty())
    return add(CallKind::count, condition_ ? std::optional(kept(constant(1))) : std::nullopt,
               count_spec());

  const Expr given = binder_.bind(call.arguments[0]);
  const bool has_own_type = name == "count" || name == "approx_count_distinct" || name == "list" ||
                            name == "string_agg" || name == "stddev" || name == "variance" ||
                            name == "corr" || name.starts_with("bool_");
  if (!has_own_type && binder_.has_no_values(given)) return null_constant();
  if (name == "min" || name == "max")
    return bind_extreme(name == "min" ? CallKind::min : CallKind::max, given);
  if (name == "bool_and" || name == "bool_or")
    return bind_extreme(name == "bool_and" ? CallKind::min : CallKind::max,
                        binder_.as_boolean(given));
  const bool is_distinct = call.clause("distinct") != nullptr;
  if (name == "approx_count_distinct" || (name == "count" && is_distinct))
    return add(CallKind::distinct, kept(binder_.group_key(given)), count_spec());
  if (name == "count")
    return add(CallKind::count, kept(binder_.rows.with_nulls(given)), count_spec());
  if (is_distinct) {
    std::vector<Expr> partition =
        keys_and({condition_.value_or(constant(1)), kept(binder_.as_value(given))});
    if (name == "corr" || name.starts_with("arg_"))
      partition.push_back(kept(binder_.as_value(binder_.bind(call.arguments[1]))));
    Expr is_first = binder_.comparison(
        "=",
        windows_.row_number(partition, {binder_.compute(KeyExprs{.values = binder_.row_id()})}),
        constant(1));
    add_windows();
    condition_ = binder_.compute(condition_ ? all_of({*condition_, is_first}) : is_first);
  }

  if (name == "sum" || name == "avg") {
    const Expr terms = kept(binder_.summand(given));
    return add(name == "sum" ? CallKind::sum : CallKind::mean, terms,
               RowsBinder::spec_of_sum(terms, name == "avg"));
  }
  if (name == "stddev" || name == "variance")
    return add(name == "stddev" ? CallKind::sd : CallKind::variance, kept(binder_.as_number(given)),
               {.type = Type::real()});
  if (name == "corr") return bind_correlation(call, given);
  return name == "median" || name.starts_with("quantile") ? bind_quantiles(call, given)
                                                          : bind_in_order(call, given);
}

void GroupBinder::finish() {
  binder_.rows.add_node(std::move(node_));
  binder_.start_anew();
}

}  // namespace rankfold::detail
