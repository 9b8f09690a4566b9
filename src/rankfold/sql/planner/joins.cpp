// Adds one join to a plan: the types of its keys, its estimates, and which side is stored first.

#include "rankfold/sql/planner/joins.h"

#include "rankfold/expression/evaluator.h"
#include "rankfold/table/plan/estimate.h"

namespace rankfold::detail {
namespace {

std::uint64_t bytes_behind(const Catalog& catalog, const Expr& cells) {
  std::uint64_t bytes = 0;
  if (cells.spec.storage == Storage::native) return cells.spec.holds_bytes() ? UINT64_MAX : 0;
  for (const Catalog::SlotId& id : catalog.lineage_of(cells).slots)
    bytes += catalog.tables[id.table].bytes();
  return bytes;
}

bool has_values(Family family) { return family != Family::none && family != Family::text; }

void estimate_join(Catalog& catalog, const PlanNode& left, const PlanNode& right, JoinNode& join) {
  const Estimate of_left(catalog, left);
  const Estimate of_right(catalog, right);
  const bool has_keys = !join.keys[0].empty();
  double rows = of_left.rows;
  if (join.needs_partners() && has_keys) rows = std::min(rows, of_right.rows);
  if (join.type == JoinType::anti) rows /= 2;
  if (join.takes_partners() && join.for_second_partner.empty())
    rows = std::max(rows, of_right.rows);
  join.estimates = {{of_left.rows, of_right.rows}, rows};
  // Storing the left side must cost little beside the scan that its keys filter.
  join.is_left_small = has_keys && of_left.rows < of_right.rows_read / 8 &&
                       !(join.needs_partners() && of_right.rows < of_left.rows);
}

}  // namespace

// A question about a column's type costs its scan time, so the smaller table is asked first.
std::array<Expr, 2> as_join_keys(Catalog& catalog, std::array<Expr, 2> sides,
                                 std::array<bool, 2> is_stored) {
  Relation scope = stored_rows(catalog, "");
  const ExpressionBinder binder(scope, Grammar::sql);
  binder.check_comparable(sides[0], sides[1]);
  binder.check_comparable(sides[1], sides[0]);
  const std::size_t first =
      bytes_behind(catalog, sides[0]) < bytes_behind(catalog, sides[1]) ? 0 : 1;
  const Expr typed =
      has_values(catalog.family_of(sides.at(first))) ? sides.at(first) : sides.at(1 - first);
  const Family family = catalog.family_of(typed);
  if (!has_values(family)) {
    for (Expr& side : sides)
      side = side.is_null() ? null_constant({}) : as_text(scope.with_nulls(side));
    return sides;
  }
  // A word among values equals only the same word.
  const bool has_words = sides[0].spec.holds_bytes() && sides[1].spec.holds_bytes() &&
                         catalog.ask(typed, TypeQuestion::has_words) != 0;
  const bool has_floats = std::ranges::any_of(
      sides, [](const Expr& side) { return side.spec.type.id == TypeId::real; });
  for (std::size_t i = 0; i < 2; ++i) {
    const Expr cells = sides.at(i);
    Expr& key = sides.at(i) =
        catalog.values_of(cells, family, Strictness::unambiguous, is_stored.at(i));
    if (has_floats && key.spec.type.id != TypeId::real)
      key = call("cast", {key}, {.type = Type::real()});
    if (has_words)
      key =
          when(negation(is_null(words_of(cells))),
               call("sort key", {constant("asc"), key, as_text(cells)}, {.type = {TypeId::bytes}}));
  }
  return sides;
}

KeyPart key_part(const Expr& column) {
  return column.spec.holds_bytes() ? KeyPart{.texts = column.column}
                                   : KeyPart{.values = column.column};
}

Relation stored_rows(Catalog& catalog, const std::string& zone) {
  Relation rows(catalog, {ValuesNode{1}}, {});
  rows.zone = zone;
  return rows;
}

ColumnIds RightSide::columns_used() const {
  std::vector<Expr> all = left_keys;
  if (join.condition) all.push_back(*join.condition);
  return predicate("", std::move(all)).columns();
}

RightSide right_side(Catalog& catalog, Relation rows, JoinType type) {
  return {std::move(rows), {type, {}, catalog.add({}, {}).column, false, 0}};
}

void add_join(Catalog& catalog, Relation& left, RightSide right) {
  JoinNode& join = right.join;
  for (const Expr& key : left.compute(right.left_keys)) join.keys[0].push_back(key_part(key));
  if (!join.estimates) estimate_join(catalog, left.node, right.rows.node, join);
  join.bytes_of_input = left.bytes_of_input += right.rows.bytes_of_input;
  left.add_node(std::move(join));
  left.node.inputs.push_back(std::move(right.rows.node));
  left.is_stored = true;
}

}  // namespace rankfold::detail
