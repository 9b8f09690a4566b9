// Groups, and the description of a table.

#include <algorithm>

#include "rankfold/table/plan/binder.h"

namespace rankfold::detail {
namespace {

using AggregateKind = Aggregate::Kind;

// Text is parsed as numbers, unless its first cells are of another family that the aggregate takes.
Expr argument_for(Catalog& catalog, Relation& rows, AggregateKind kind, const Expr& cells) {
  if (kind == AggregateKind::distinct) return as_key(catalog, cells);
  const Family likely = catalog.likely_family(cells);
  const bool is_extreme = kind == AggregateKind::min || kind == AggregateKind::max;
  const bool is_taken = likely == Family::duration || (likely == Family::time && is_extreme);
  return rows.values_of(cells, is_taken ? likely : Family::number, Strictness::strict, "");
}

ColumnSpec result_of(Catalog& catalog, AggregateKind kind, const Expr& cells, const Expr& values) {
  using enum Aggregate::Kind;
  if (kind == count || kind == distinct) return {.type = Type::integer()};
  const Type& type = values.spec.type;
  if (type.family() == Family::time) {
    if (!cells.spec.holds_bytes())
      return {.type = type,
              .style = cells.spec.style,
              .is_written_as_text = cells.spec.is_written_as_text};
    const Type found = catalog.typed(cells).type;
    return {.type = found.family() == Family::time ? found : catalog.likely_type(cells)};
  }
  if (type.family() == Family::duration)
    return {.type = (kind == min || kind == max) && !cells.spec.holds_bytes()
                        ? type
                        : widest_type(Family::duration)};
  if (kind == min || kind == max) return {.type = type, .style = Style::shortest};
  if (kind != sum) return {.type = Type::real(), .style = Style::shortest};
  // JSON's fractions are doubles, and so is their sum.
  const bool has_floats = cells.spec.storage == Storage::json
                              ? catalog.typed(cells).written_type().id == TypeId::real
                              : type.id == TypeId::real;
  if (has_floats || type.id == TypeId::integer)
    return {.type = has_floats ? Type::real() : Type::integer()};
  return {.type = {TypeId::decimal, most_decimal_digits, type.scale}};
}

void make_computed(Relation& rows, std::vector<Expr> columns, bool has_names) {
  rows.set_columns(std::move(columns));
  rows.stored = {.has_names = has_names};
  rows.is_stored = true;
  rows.is_as_written = rows.has_unknown_columns = false;
}

// Ties are in the order of the keys, so the groups may come in any.
void keep_top_groups(Catalog& catalog, Relation& rows, std::size_t keys, std::uint64_t top) {
  std::vector<KeyExprs> parts{{.values = rows.columns()[keys], .descends = true}};
  for (const Expr& key : std::span(rows.columns()).first(keys)) {
    const Family family = catalog.family_of(key);
    const bool has_values =
        !key.spec.holds_bytes() || (family >= Family::number && family != Family::text);
    KeyExprs& part = parts.emplace_back(KeyExprs{.keeps_texts = key.spec.holds_bytes()});
    if (has_values) part.values = parsed(key, family, Strictness::lenient);
    if (key.spec.holds_bytes()) part.texts = key;
  }
  rows.add_node(SortNode{compute_key(rows, parts), top});
}

}  // namespace

std::vector<Field> fields_of(const GroupStep& group) {
  std::vector<Field> fields = fields_named(group.by, "--by");
  for (const auto& [kind, field] : group.aggregates) {
    if (kind != AggregateKind::count)
      fields.push_back({field,
                        kind == AggregateKind::distinct ? Field::Use::text : Field::Use::number,
                        "--" + name_of(kind)});
  }
  return fields;
}

void bind_group(Catalog& catalog, Relation& rows, const GroupStep& group) {
  std::vector<Expr> cells;
  for (const Field& field : fields_of(group)) cells.push_back(rows.resolve(field));
  std::vector<Expr> inputs;
  for (std::size_t i = 0; i < group.by.size(); ++i) inputs.push_back(as_key(catalog, cells[i]));
  for (const Aggregate& aggregate : group.aggregates) {
    if (aggregate.kind != AggregateKind::count)
      inputs.push_back(argument_for(catalog, rows, aggregate.kind, cells[inputs.size()]));
  }
  const bool prints_key =
      group.by.size() == 1 && inputs[0].is_column() && rows.printed_from.contains(inputs[0].column);
  if (prints_key) inputs[0] = rows.printed_from.at(inputs[0].column);
  inputs = rows.compute(inputs);

  AggregateNode node{.keys = {}, .calls = {}, .is_ordered = !group.top && !prints_key};
  std::vector<Expr> columns;
  std::size_t next = 0;
  for (; next < group.by.size(); ++next) {
    const Expr& key = inputs[next];
    const Family family = key.spec.holds_bytes() ? catalog.family_of(key) : Family::text;
    ColumnSpec spec = key.spec;
    spec.name = cells[next].spec.name;
    spec.is_nullable = true;
    columns.push_back(
        catalog.add(spec, {Catalog::Lineage::Kind::derived, catalog.lineage_of(key).slots}));
    node.keys.push_back(
        {key.column, columns.back().column, family >= Family::number ? family : Family::text});
  }
  for (const auto& [kind, field] : group.aggregates) {
    if (kind == AggregateKind::count) {
      columns.push_back(catalog.add(
          {.name = name_of(kind) + (field.empty() ? "" : "_" + field), .type = Type::integer()},
          {}));
      node.calls.push_back(
          {AggregateNode::AggregateCall::Kind::count, std::nullopt, columns.back().column});
      continue;
    }
    ColumnSpec spec = result_of(catalog, kind, cells[next], inputs[next]);
    spec.name = name_of(kind) + "_" + cells[next].spec.name;
    const bool has_type_of_cells =
        kind == AggregateKind::sum || kind == AggregateKind::min || kind == AggregateKind::max;
    columns.push_back(catalog.add(
        spec, has_type_of_cells ? Catalog::Lineage{Catalog::Lineage::Kind::computed,
                                                   catalog.lineage_of(cells[next]).slots}
                                : Catalog::Lineage{}));
    node.calls.push_back({static_cast<AggregateNode::AggregateCall::Kind>(kind),
                          inputs[next++].column, columns.back().column});
  }
  rows.add_node(std::move(node));
  if (prints_key) columns[0] = rows.compute(call("text", {columns[0]}, cells[0].spec));
  if (prints_key && !group.top)
    rows.add_node(SortNode{{{.texts = columns[0].column}}, std::nullopt});
  make_computed(rows, with_different_names(std::move(columns)), rows.stored.has_names);
  if (group.top) keep_top_groups(catalog, rows, group.by.size(), *group.top);
}

void bind_describe(Catalog& catalog, Relation& rows) {
  std::vector<KeyExprs> parts;
  DescribeNode node{.columns = {},
                    .outputs = {},
                    .how_read = rows.first_table == Relation::no_table
                                    ? "the result of a query"
                                    : how_read(catalog.tables[rows.first_table].head())};
  for (const Expr& cells : rows.columns()) {
    const Family family = catalog.family_of(cells);
    KeyExprs& part = parts.emplace_back(
        KeyExprs{.texts = cells.spec.holds_bytes() ? as_text(rows.with_nulls(cells)) : cells});
    if (family != Family::text && family != Family::none)
      part.values = rows.values_of(cells, family, Strictness::lenient, "");
    node.columns.push_back({0, std::nullopt, catalog.add(catalog.typed(cells), {}).column});
  }
  for (std::size_t i = 0; const KeyPart& part : compute_key(rows, parts)) {
    node.columns[i].cells = part.texts.value();
    node.columns[i++].values = part.values;
  }
  const Type text;
  const std::array<std::pair<const char*, Type>, 8> outputs{{{"column", text},
                                                             {"type", text},
                                                             {"nulls", Type::integer()},
                                                             {"min", text},
                                                             {"max", text},
                                                             {"mean", Type::real()},
                                                             {"distinct", Type::integer()},
                                                             {"example", text}}};
  std::vector<Expr> columns;
  for (const auto& [name, type] : outputs) {
    columns.push_back(
        catalog.add({.name = name,
                     .type = type,
                     .style = type.id == TypeId::real ? Style::shortest : Style::usual},
                    {}));
    node.outputs.push_back(columns.back().column);
  }
  rows.add_node(std::move(node));
  make_computed(rows, std::move(columns), true);
}

}  // namespace rankfold::detail
