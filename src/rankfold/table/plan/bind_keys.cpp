// Sorts and distinct rows.

#include <algorithm>

#include "rankfold/table/plan/binder.h"

namespace rankfold::detail {

KeyParts compute_key(Relation& rows, const std::vector<KeyExprs>& parts) {
  std::vector<Expr> exprs;
  for (const KeyExprs& part : parts) {
    if (part.values) exprs.push_back(*part.values);
    if (part.texts) exprs.push_back(*part.texts);
  }
  const std::vector<Expr> columns = rows.compute(exprs);
  KeyParts key;
  for (auto next = columns.begin(); const KeyExprs& part : parts) {
    KeyPart& added = key.emplace_back(KeyPart{.descends = part.descends,
                                              .keeps_texts = part.keeps_texts,
                                              .nulls_first = part.nulls_first});
    if (part.values) added.values = (next++)->column;
    if (part.texts) added.texts = (next++)->column;
  }
  return key;
}

KeyExprs order_of(Relation& rows, const Expr& cells) {
  const Family family = rows.family_of(cells);
  KeyExprs part;
  if (family != Family::text && family != Family::none)
    part.values = rows.values_of(cells, family, Strictness::unambiguous, "");
  if (cells.spec.holds_bytes()) part.texts = as_text(part.values ? cells : rows.with_nulls(cells));
  return part;
}

Expr as_key(Catalog& catalog, const Expr& cells) {
  catalog.conform(cells);
  if (cells.spec.type.is_nested())
    return call("text", {cells}, {.name = cells.spec.name, .type = {TypeId::json}});
  return cells.spec.holds_bytes()
             ? catalog.with_nulls(as_text(cells), TypeQuestion::marks_are_null_in_copy)
             : cells;
}

std::vector<Field> fields_of(const SortStep& sort) {
  std::vector<Field> fields = fields_named(sort.by, "--by");
  for (Field& field : fields) {
    const std::string name = ascii_lower(field.name);
    if (name.ends_with(":desc") || name.ends_with(":asc")) field.name.resize(name.rfind(':'));
    field.use = Field::Use::number;
  }
  return fields;
}

void bind_sort(Relation& rows, const SortStep& sort) {
  std::vector<KeyExprs> parts;
  for (const Field& field : fields_of(sort)) {
    KeyExprs part = order_of(rows, rows.resolve(field));
    part.descends = ascii_lower(sort.by[parts.size()]).ends_with(":desc");
    parts.push_back(std::move(part));
  }
  rows.add_node(SortNode{compute_key(rows, parts), sort.top});
  rows.is_stored = true;
}

void bind_distinct(Catalog& catalog, Relation& rows, const DistinctStep& distinct) {
  std::vector<Expr> columns;
  for (const Field& field : fields_named(distinct.by, "--by"))
    columns.push_back(as_key(catalog, rows.resolve(field)));
  if (distinct.by.empty() && rows.table() && rows.stored.kind != TableKind::parquet) {
    const TableFiles& files = catalog.tables[rows.first_table];
    std::vector<std::size_t> slots = files.whole_row();
    if (files.is_json())
      std::erase_if(slots, [&](std::size_t slot) { return slot >= files.first_own_slot(); });
    for (const std::size_t slot : slots) {
      if (files.input().facts().files > 1)
        catalog.conform(catalog.scanned({rows.first_table, slot}));
    }
    columns.push_back(catalog.scanned(rows.first_table, {0, ScanColumn::Kind::row_key, slots}, {}));
  } else if (distinct.by.empty()) {
    for (const Expr& cells : rows.columns())
      columns.push_back(cells.spec.storage == Storage::json ? as_text(cells) : cells);
  }
  std::vector<KeyExprs> parts;
  parts.reserve(columns.size());
  for (const Expr& column : columns)
    parts.push_back(column.spec.holds_bytes() ? KeyExprs{.texts = column}
                                              : KeyExprs{.values = column});
  rows.add_node(DistinctNode{compute_key(rows, parts)});
  rows.is_stored = true;
}

}  // namespace rankfold::detail
