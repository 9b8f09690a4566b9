// Turns a subquery into joins. It is computed once for all outer rows, and what tied it to them
// becomes the join's keys and condition.
//
// - A value: a left join, for which a second partner is an error.
// - EXISTS: a semi join that marks the rows.
// - IN: the same, with the sought value as one more key. Where unknown differs from false, two
//   further marks tell if the subquery has a null, and if it has any row.

#include <fmt/format.h>

#include "rankfold/sql/binder/bind_statement.h"
#include "rankfold/table/plan/rewrites/rewrites.h"

namespace rankfold::detail {
namespace {

class SubqueryBinder : Immovable {
 public:
  SubqueryBinder(const Tree& node, const BindingContext& context, std::vector<RightSide>& joins)
      : node_(node),
        catalog_(context.catalog),
        joins_(joins),
        first_table_(catalog_.tables_bound),
        rows_(node.query->kind == Statement::Kind::select
                  ? bind_select(*node.query, context, &correlation_)
                  : bind_statement(*node.query, context)),
        outer_(stored_rows(catalog_, rows_.zone)) {}

  Expr bind_value() {
    if (!correlation_.totals.empty())
      return correlation_.having ? when(*correlation_.having, join_totals()) : join_totals();
    Expr value = only(rows_.columns());
    value.spec.is_nullable = true;
    catalog_.make_nullable(first_table_, catalog_.tables_bound, value.column, value.column + 1);
    add_single();
    return value;
  }

  Expr bind_exists() {
    if (correlation_.totals.empty()) return add_mark(std::move(rows_));
    add_single();
    return unless_left_out(constant({1}, Family::boolean));
  }

  Expr bind_in(bool is_condition) {
    const Expr sought = binder_.bind(node_.arguments[0]);
    if (!correlation_.totals.empty())
      return unless_left_out(binder_.comparison("=", sought, join_totals()));
    const Expr item = only(rows_.columns());
    std::array keys = as_join_keys(catalog_, {sought, item}, {true, rows_.is_stored});
    keys[1] = rows_.compute(keys[1]);
    const auto add_equal = [&](Relation rows) {
      Expr mark = add_mark(std::move(rows));
      joins_.back().left_keys.push_back(keys[0]);
      joins_.back().join.keys[1].push_back(key_part(keys[1]));
      return mark;
    };
    if (is_condition) return add_equal(std::move(rows_));

    const Expr is_null_item = rows_.compute(is_null(rows_.with_nulls(item)));
    const ColumnIds columns = inner_columns({keys[1], is_null_item});
    catalog_.shared.push_back(std::move(rows_.node));
    const Expr has_equal = add_equal(shared_rows(columns));
    Relation nulls = shared_rows(columns);
    nulls.add_node(FilterNode{is_null_item});
    const Expr has_null = add_mark(std::move(nulls));
    return binder_.formula(
        "CASE WHEN a THEN true WHEN b OR (c AND d IS NULL) THEN NULL ELSE false END",
        {has_equal, has_null, add_mark(shared_rows(columns)), sought});
  }

 private:
  static Expr only(const std::vector<Expr>& columns) {
    if (columns.size() != 1)
      throw UsageError(
          fmt::format("this subquery must have one column, and has {}", columns.size()));
    return columns[0];
  }

  RightSide& add(Relation rows, JoinType type) {
    RightSide& side = joins_.emplace_back(right_side(catalog_, std::move(rows), type));
    side.left_keys = correlation_.outer_keys;
    std::ranges::transform(correlation_.inner_keys, std::back_inserter(side.join.keys[1]),
                           key_part);
    side.join.condition = correlation_.condition;
    return side;
  }

  void add_single() {
    add(std::move(rows_), JoinType::left).join.for_second_partner =
        node_.place.message("this subquery stands for one value, and has several rows");
  }

  Expr add_mark(Relation rows) {
    Expr mark = catalog_.add({.type = {TypeId::boolean}}, {});
    add(std::move(rows), JoinType::semi).join.mark = mark.column;
    return mark;
  }

  Expr join_totals() {
    add_single();
    return only(correlation_.totals);
  }

  Expr unless_left_out(const Expr& truth) {
    return correlation_.having
               ? binder_.formula("CASE WHEN a THEN b ELSE false END", {*correlation_.having, truth})
               : truth;
  }

  // Those of the subquery's own rows that its joins need.
  ColumnIds inner_columns(std::vector<Expr> used) {
    std::ranges::copy(correlation_.inner_keys, std::back_inserter(used));
    if (correlation_.condition) used.push_back(*correlation_.condition);
    IdSet own = columns_made_by(rows_.node);
    const auto add_read = [&](const auto& again, const PlanNode& node) -> void {
      if (const auto* const scan = std::get_if<ScanNode>(&node.step)) {
        for (const ScanColumn& column : catalog_.columns_of_scan(scan->table))
          own.insert(column.id);
      }
      if (const auto* const shared = std::get_if<SharedNode>(&node.step)) {
        for (const auto& column : catalog_.columns_of_use(shared->use)) own.insert(column.first);
      }
      for (const PlanNode& input : node.inputs) again(again, input);
    };
    add_read(add_read, rows_.node);
    ColumnIds columns = predicate("", std::move(used)).columns();
    std::erase_if(columns, [&](ColumnId id) { return !own.contains(id); });
    return columns;
  }

  Relation shared_rows(const ColumnIds& columns) {
    const SharedNode use = catalog_.use_shared(catalog_.shared.size() - 1);
    for (const ColumnId column : columns) catalog_.pass_on(column, use.use);
    return {catalog_, {use}, {}};
  }

  const Tree& node_;
  Catalog& catalog_;
  std::vector<RightSide>& joins_;
  std::size_t first_table_;
  Correlation correlation_;
  Relation rows_;
  Relation outer_;
  RowsBinder binder_{catalog_, outer_};
};

}  // namespace

Expr bind_subquery(const Tree& node, bool is_condition, const BindingContext& context,
                   std::vector<RightSide>& joins) {
  SubqueryBinder binder(node, context, joins);
  if (node.text.starts_with("value")) return binder.bind_value();
  return node.text.starts_with("exists") ? binder.bind_exists() : binder.bind_in(is_condition);
}

}  // namespace rankfold::detail
