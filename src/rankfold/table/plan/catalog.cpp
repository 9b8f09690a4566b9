// Tracks each column's lineage back to the files, so that a question about its type reaches the
// scan that can answer it.

#include "rankfold/table/plan/catalog.h"

#include <algorithm>

namespace rankfold::detail {

Expr Catalog::add(ColumnSpec spec, Lineage lineage) {
  lineage.copy_of.reset();  // which holds for one column alone
  columns_.push_back(std::move(spec));
  lineages_.push_back(std::move(lineage));
  return column(next_id() - 1);
}

Expr Catalog::add_result_of(const Expr& expr) { return add(expr.spec, lineage_of(expr)); }

Catalog::Lineage Catalog::lineage_of(const Expr& expr) const {
  if (expr.is_column()) return lineages_[expr.column];
  Lineage lineage;
  if (expr.spec.has_open_scale()) {
    lineage.kind = Lineage::Kind::computed;
    for (const Expr& argument : expr.arguments) {
      if (argument.spec.has_open_scale() ||
          ((expr.function == "parse" || expr.function == "without key") &&
           &argument == expr.arguments.data()))
        std::ranges::copy(lineage_of(argument).slots, std::back_inserter(lineage.slots));
    }
    std::sort(lineage.slots.begin(), lineage.slots.end());
    const auto is_same = [](SlotId a, SlotId b) { return !(a < b); };
    lineage.slots.erase(std::unique(lineage.slots.begin(), lineage.slots.end(), is_same),
                        lineage.slots.end());
  }
  if (expr.spec.storage == Storage::native || expr.function == "member" ||
      expr.function == "item" || expr.function == "without key")
    return lineage;
  if (expr.function == "case") return {Lineage::Kind::derived, lineage_of(expr.arguments[1]).slots};
  if (expr.function == "text") return {Lineage::Kind::derived, lineage_of(expr.arguments[0]).slots};
  for (const ColumnId id : expr.columns())
    std::ranges::copy(lineages_[id].slots, std::back_inserter(lineage.slots));
  return lineage;
}

std::optional<Catalog::SlotId> Catalog::slot_read_by(const Expr& expr) const {
  if (!expr.is_column() || lineages_[expr.column].kind != Lineage::Kind::read) return std::nullopt;
  return lineages_[expr.column].slots[0];
}

Expr Catalog::scanned(SlotId id) {
  if (const auto found = by_slot_.find(id); found != by_slot_.end()) return column(found->second);
  Expr added = scanned(id.table, {.id = 0, .kind = ScanColumn::Kind::values, .slots = {id.slot}},
                       slot(id).spec);
  lineages_.back() = {Lineage::Kind::read, {id}};
  by_slot_[id] = added.column;
  return added;
}

Expr Catalog::scanned(std::size_t table, ScanColumn column, ColumnSpec spec) {
  column.id = next_id();
  scans_[table].push_back(std::move(column));
  spec.is_nullable |= may_be_absent(table);
  return add(std::move(spec), {});
}

void Catalog::make_nullable(std::size_t first_table, std::size_t end_table, ColumnId first,
                            ColumnId end) {
  for (std::size_t table = first_table; table < end_table; ++table) absent_tables_.insert(table);
  for (ColumnId id = first; id < end; ++id) columns_[id].is_nullable = true;
}

bool Catalog::is_untyped(const Expr& cells) const {
  return cells.spec.storage != Storage::native && cells.spec.type.id == TypeId::text;
}

// What the slots would be as one column.
Slot Catalog::combined(const std::vector<SlotId>& ids, TypeQuestion question) {
  Slot all{.spec = {.storage = Storage::text}};
  for (const SlotId& id : ids) {
    Slot& one = slot(id);
    if (one.spec.storage == Storage::native)
      return {.spec = all.spec, .declared = DeclaredType{TypeId::text}};
    one.ask(question);
    all = {.spec = one.spec,
           .counts = all.counts + one.counts,
           .declared = all.declared ? all.declared : one.declared};
  }
  if (ids.empty()) all.declared = DeclaredType{TypeId::text};
  return all;
}

std::uint32_t Catalog::ask(const Expr& cells, TypeQuestion question) {
  const std::vector<SlotId> ids = lineage_of(cells).slots;
  const bool is_plain = ids.size() == 1 && slot(ids[0]).spec.storage != Storage::native;
  return is_plain ? slot(ids[0]).ask(question) : combined(ids, question).ask(question);
}

Family Catalog::family_of(const Expr& cells) {
  return is_untyped(cells) ? static_cast<Family>(ask(cells, TypeQuestion::family))
                           : cells.spec.type.family();
}

ColumnSpec Catalog::typed(const Expr& cells) {
  ColumnSpec spec = cells.spec;
  if (!is_untyped(cells)) return spec;
  const ColumnSpec of_slots = combined(lineage_of(cells).slots, TypeQuestion::type).typed();
  spec.type = of_slots.type;
  spec.is_written_as_text = of_slots.is_written_as_text;
  return spec;
}

Type Catalog::type_of(const std::vector<SlotId>& slots) {
  return combined(slots, TypeQuestion::type).typed().type;
}

// In JSON and Parquet, only a null is null.
Expr Catalog::with_nulls(const Expr& cells, TypeQuestion for_marks) {
  const auto is_of_text = [this](SlotId id) { return slot(id).spec.storage == Storage::text; };
  if (cells.spec.storage != Storage::text || !is_untyped(cells) ||
      std::ranges::none_of(lineage_of(cells).slots, is_of_text))
    return cells;
  if (cells.spec.locale.dash_is_null) return call("null if", {cells, constant("-")}, cells.spec);
  return ask(cells, for_marks) != 0 ? call("null_if_missing", {cells}, cells.spec) : cells;
}

Family Catalog::likely_family(const Expr& cells) {
  if (cells.spec.type.family() != Family::text) return cells.spec.type.family();
  for (const SlotId& id : lineage_of(cells).slots) {
    Slot& one = slot(id);
    if (one.family() != Family::none) return one.family();
    if (one.is_known) continue;
    one.ask(TypeQuestion::family);
    one.use.must_be_known = true;
  }
  return Family::none;
}

Type Catalog::likely_type(const Expr& times) {
  ColumnSpec spec{.storage = Storage::text};
  for (const SlotId& id : lineage_of(times).slots) {
    slot(id).ask(TypeQuestion::family);
    slot(id).counts.describe(spec, DeclaredType{TypeId::timestamp});
  }
  const auto has_clocks = [this](SlotId id) { return slot(id).counts[CellCounts::clocks] > 0; };
  return std::ranges::any_of(lineage_of(times).slots, has_clocks) ? spec.type : Type{TypeId::date};
}

bool Catalog::may_have_marks(const Expr& cells) {
  return std::ranges::any_of(lineage_of(cells).slots, [this](SlotId id) {
    return slot(id).spec.storage == Storage::native ||
           slot(id).counts[CellCounts::missing_marks] > 0;
  });
}

Expr Catalog::values_of(const Expr& cells, Family family, Strictness strictness, bool is_stored,
                        const std::string& zone) {
  if (!cells.spec.holds_bytes() && cells.spec.type.family() == family)
    return parsed(cells, family, strictness, zone);
  for (const SlotId& id : lineage_of(cells).slots) {
    Slot::PlanUse& use = slot(id).use;
    use.needs_marks |= family == Family::number;
    use.needs_orders |= family == Family::time;
  }
  if (is_stored) conform(cells);
  const bool needs_places = is_stored && strictness != Strictness::lenient;
  return parsed(cells, family, strictness, zone,
                needs_places ? places_of(cells, family) : std::nullopt);
}

std::optional<Expr> Catalog::places_of(const Expr& cells, Family family) {
  if (!cells.is_column()) return std::nullopt;
  const std::pair key(cells.column, family);
  if (const auto known = places_.find(key); known != places_.end()) return column(known->second);
  std::optional<Expr> places;
  if (const std::optional<SlotId> id = slot_read_by(cells)) {
    places = scanned(id->table, {0, ScanColumn::Kind::places, {id->slot}, family}, {});
  } else if (const auto copy = lineages_[cells.column].copy_of) {
    places = places_of(column(copy->second), family);
    if (places) places = copy_of(*places, copy->first);
  }
  if (places) places_[key] = places->column;
  return places;
}

SharedNode Catalog::use_shared(std::size_t plan) {
  uses_.emplace_back();
  return {plan, uses_.size() - 1};
}

Expr Catalog::copy_of(const Expr& column, std::size_t use) {
  Lineage lineage = lineage_of(column);
  if (lineage.kind != Lineage::Kind::computed) lineage.kind = Lineage::Kind::derived;

  ColumnSpec spec = column.spec;
  spec.is_nullable |= columns_[column.column].is_nullable;
  Expr copy = add(std::move(spec), std::move(lineage));
  lineages_.back().copy_of = {use, column.column};
  uses_[use].emplace_back(copy.column, column.column);
  return copy;
}

void Catalog::conform(const Expr& cells) {
  for (const SlotId& id : lineage_of(cells).slots) {
    Slot& one = slot(id);
    const bool has_locale = one.spec.storage == Storage::text &&
                            (one.family() == Family::number || one.family() == Family::time);
    if (!has_locale || one.is_folder) continue;
    one.use.is_conformed = one.use.needs_marks = one.use.needs_orders = true;
  }
}

}  // namespace rankfold::detail
