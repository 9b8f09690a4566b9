// Binds a join: a type in which both sides' keys can be compared, and the result's columns.

#include <algorithm>

#include "rankfold/table/plan/binder.h"

namespace rankfold::detail {
namespace {

// The family in which a side's keys are values and not text, if there is one. JSON does not tell 1
// from 1.0, and a year is cut to meet one that is written so.
Family family_by_value(Catalog& catalog, const Expr& key, const Expr& other) {
  if (!key.spec.holds_bytes())
    return key.spec.style == Style::to_year && other.spec.holds_bytes() ? Family::text
                                                                        : key.spec.type.family();
  if (key.spec.storage != Storage::json || other.spec.storage != Storage::text) return Family::text;
  const bool has_numbers = catalog.family_of(key) == Family::number &&
                           catalog.ask(key, TypeQuestion::has_quoted_numbers) == 0;
  return has_numbers ? Family::number : Family::text;
}

// Two files may format a time differently. Where nothing tells if the day or the month comes first,
// equal texts will do, unless the other file has neither first.
bool are_times(Catalog& catalog, const std::array<Expr, 2>& keys) {
  if (catalog.family_of(keys[1]) != Family::time || catalog.family_of(keys[0]) != Family::time)
    return false;
  const auto is_clear = [&](const Expr& key) {
    return catalog.ask(key, TypeQuestion::has_ambiguous_times) == 0;
  };
  const auto needs_no_order = [&](const Expr& key) {
    return is_clear(key) && key.spec.locale.orders == any_order;
  };
  return std::ranges::all_of(keys, is_clear) || std::ranges::any_of(keys, needs_no_order);
}

// The right side is read first, and its type mostly makes that of the left irrelevant: a mark that
// is null there has no partner anyway.
std::array<KeyExprs, 2> keys_as_text(Catalog& catalog, std::array<Expr, 2> keys) {
  const std::array<Expr, 2> cells = keys;
  for (Expr& key : keys) {
    catalog.conform(key);
    key = as_text(key);
  }
  keys[1] = catalog.with_nulls(keys[1], TypeQuestion::marks_are_null);
  const Family of_right = catalog.family_of(cells[1]);
  if (of_right == Family::text && catalog.may_have_marks(cells[1]))
    keys[0] = catalog.with_nulls(keys[0], TypeQuestion::marks_are_null);

  const auto has_only_integers = [&](const Expr& key) {
    return key.spec.storage != Storage::native &&
           catalog.ask(key, TypeQuestion::has_only_integers) != 0;
  };
  if (of_right == Family::number && (has_only_integers(cells[1]) || has_only_integers(cells[0]))) {
    for (Expr& key : keys) key = call("without_zero_fraction", {key}, key.spec);
  }
  return {KeyExprs{.texts = keys[0]}, {.texts = keys[1]}};
}

std::array<KeyExprs, 2> keys_for(Catalog& catalog, const std::array<Relation*, 2>& sides,
                                 const std::array<Expr, 2>& keys) {
  const Family of_left = family_by_value(catalog, keys[0], keys[1]);
  const Family of_right = family_by_value(catalog, keys[1], keys[0]);
  Family family = of_left == Family::text ? of_right : of_left;
  if (family == Family::text && are_times(catalog, keys)) family = Family::time;
  if (family == Family::text || (of_right != Family::text && of_right != family))
    return keys_as_text(catalog, keys);
  std::array<KeyExprs, 2> parts;
  for (std::size_t side = 0; side < 2; ++side) {
    parts.at(side).values =
        sides.at(side)->values_of(keys.at(side), family, Strictness::unambiguous, "");
    if (keys.at(side).spec.holds_bytes()) parts.at(side).texts = as_text(keys.at(side));
  }
  return parts;
}

// A column that can hold the cells of both.
ColumnSpec spec_for_both(Catalog& catalog, const Expr& left, const Expr& right) {
  if (left.spec.storage == right.spec.storage && left.spec.type == right.spec.type)
    return left.spec;
  ColumnSpec spec{.name = left.spec.name, .storage = Storage::text, .locale = left.spec.locale};
  const bool is_left_native = left.spec.storage == Storage::native;
  const bool is_right_native = right.spec.storage == Storage::native;
  if (!is_left_native && !is_right_native) return spec;
  const std::array typed{catalog.typed(left), catalog.typed(right)};
  spec.type = common_type(typed[0].type, typed[1].type);
  spec.is_written_as_text = typed[0].is_written_as_text || typed[1].is_written_as_text;
  if (!is_left_native || !spec.is_written_as_text) spec.storage = left.spec.storage;
  return spec;
}

// In an outer join, the right's keys stand in the left's columns where that has no row.
Expr either_of(Catalog& catalog, Relation& rows, const Expr& left, const Expr& right) {
  ColumnSpec spec = spec_for_both(catalog, left, right);
  spec.is_nullable = true;
  const auto held_so = [&](const Expr& side) {
    return side.spec.storage == spec.storage && side.spec.type == spec.type
               ? side
               : call("cast", {side}, spec);
  };
  const Expr first = call("coalesce", {held_so(left), held_so(right)}, spec);
  Catalog::Lineage lineage = catalog.lineage_of(first);
  lineage.kind = Catalog::Lineage::Kind::either;
  lineage.either = {left.column, right.column};
  Expr either = catalog.add(spec, std::move(lineage));
  rows.add_node(ProjectNode{{{either.column, first}}});
  return either;
}

void refuse_side_without_columns(Catalog& catalog, const Relation& side, const char* which) {
  if (!side.has_unknown_columns) return;
  const InputFile& file = catalog.tables[side.first_table].input().facts().first;
  throw Error(std::string("the ") + which + " table" +
              (file.path.empty()
                   ? ""
                   : ", " + (file.is_standard_input() ? "standard input" : file.path) + ",") +
              " is empty and has no header, so nothing tells which columns the result has");
}

}  // namespace

void bind_join(Catalog& catalog, Relation& left, Relation right, const JoinStep& join) {
  if (join.type == JoinType::outer) refuse_side_without_columns(catalog, left, "first");
  if (join.type == JoinType::left || join.type == JoinType::outer)
    refuse_side_without_columns(catalog, right, "second");

  std::array<std::vector<KeyExprs>, 2> parts;
  std::vector<Expr> right_keys;
  for (const JoinKey& key : join.keys) {
    right_keys.push_back(right.compute(right.resolve({key.right, Field::Use::text, "--on"})));
    const auto both =
        keys_for(catalog, {&left, &right},
                 {left.resolve({key.left, Field::Use::text, "--on"}), right_keys.back()});
    parts[0].push_back(both[0]);
    parts[1].push_back(both[1]);
  }
  JoinNode node{join.type,
                {compute_key(left, parts[0]), compute_key(right, parts[1])},
                catalog.add({}, {}).column,
                left.bytes_of_input < right.bytes_of_input / 4,
                left.bytes_of_input + right.bytes_of_input};
  left.add_node(std::move(node));
  left.node.inputs.push_back(std::move(right.node));
  left.bytes_of_input += right.bytes_of_input;
  left.is_stored = true;
  if (join.type == JoinType::semi || join.type == JoinType::anti) return;

  std::vector<Expr> columns = left.columns();
  std::set<std::size_t> keys_of_right;
  for (std::size_t i = 0; i < join.keys.size(); ++i) {
    const auto on_left = left.place_of(join.keys[i].left);
    if (on_left && join.type == JoinType::outer)
      columns[*on_left] = either_of(catalog, left, columns[*on_left], right_keys[i]);
    // An empty left side has no columns for the keys.
    if (const auto on_right = right.place_of(join.keys[i].right); on_right && !columns.empty())
      keys_of_right.insert(*on_right);
  }
  for (std::size_t i = 0; i < right.columns().size(); ++i) {
    if (!keys_of_right.contains(i)) columns.push_back(right.columns()[i]);
  }
  if (left.has_unknown_columns) left.stored = right.stored;
  left.set_columns(with_different_names(std::move(columns)));
  left.stored.has_names |= right.stored.has_names;
  left.has_unknown_columns |= right.has_unknown_columns;
}

}  // namespace rankfold::detail
