#include "rankfold/sql/binder/correlation_binder.h"

#include <fmt/format.h>

namespace rankfold::detail {

Tree CorrelationBinder::note_outer_column(Tree column, bool is_in_where) {
  if (result_ == nullptr || !is_in_where)
    column.place.refuse(
        "a column of the outer query can stand only in the WHERE of a subquery that is one SELECT");
  for (const ColumnId id : columns_in(column)) outer_columns_.insert(id);
  return column;
}

bool CorrelationBinder::has_columns(const Tree& tree, bool outer) const {
  return std::ranges::any_of(columns_in(tree),
                             [&](ColumnId id) { return outer_columns_.contains(id) == outer; });
}

bool CorrelationBinder::take_if_correlated(const Tree& condition) {
  if (!has_columns(condition, true)) return false;
  conditions_.push_back(condition);
  return true;
}

void CorrelationBinder::bind_conditions() {
  if (conditions_.empty()) return;
  Relation outer = stored_rows(binder_.catalog, binder_.rows.zone);
  RowsBinder after_join(binder_.catalog, outer);
  std::vector<Tree> others;
  for (const Tree& condition : conditions_) {
    std::vector<Tree> sides = condition.arguments;
    if (condition.is_call("=") && has_columns(sides[0], false)) std::swap(sides[0], sides[1]);
    if (!condition.is_call("=") || has_columns(sides[0], false) || has_columns(sides[1], true) ||
        !has_columns(sides[1], false)) {
      others.push_back(condition);
      if (has_columns(condition, false)) other_than_equality_ = condition.place;
      continue;
    }
    const auto [of_outer, of_inner] = condition.place.guard([&] {
      return as_join_keys(binder_.catalog, {after_join.bind(sides[0]), binder_.bind(sides[1])},
                          {true, binder_.rows.is_stored});
    });
    result_->outer_keys.push_back(of_outer);
    keys_.push_back(binder_.compute(of_inner));
  }
  result_->inner_keys = keys_;
  if (!others.empty())
    result_->condition = after_join.bind_condition(connected("and", std::move(others)));
}

const std::vector<Expr>& CorrelationBinder::keys_for(const char* clause) const {
  if (other_than_equality_)
    other_than_equality_->refuse(fmt::format(
        "only equalities can tie a subquery with {} to the outer query; write a join", clause));
  return keys_;
}

void CorrelationBinder::set_keys(std::span<const Expr> grouped) {
  if (is_correlated()) result_->inner_keys = keys_ = {grouped.begin(), grouped.end()};
}

void CorrelationBinder::refuse(const char* clause) const {
  if (is_correlated())
    conditions_[0].place.refuse(
        fmt::format("a subquery with {} cannot name columns of the outer query", clause));
}

// Of no rows, a count is 0 and all other aggregates are null.
void CorrelationBinder::set_totals(std::span<const Tree> items, const std::optional<Tree>& having) {
  using enum AggregateNode::AggregateCall::Kind;
  const auto of_any_rows = [this](Expr value) {
    for (const auto& total : std::get<AggregateNode>(binder_.rows.node.step).calls) {
      const Expr column = binder_.catalog.column(total.output);
      if (total.kind == count || total.kind == distinct)
        replace_column(value, total.output, call("coalesce", {column, constant(0)}, column.spec));
    }
    return value;
  };
  for (const Tree& item : items) result_->totals.push_back(of_any_rows(binder_.bind(item)));
  if (having) result_->having = of_any_rows(binder_.bind_condition(*having));
}

}  // namespace rankfold::detail
