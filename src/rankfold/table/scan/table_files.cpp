// The schema of a scan's files, which grows as the binder asks for fields.

#include "rankfold/table/scan/table_files.h"

#include <algorithm>

#include "rankfold/columns/convert.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/input/read_format.h"

namespace rankfold::detail {

TableFiles::TableFiles(Engine& engine, Input& input, TableRequest request, bool has_whole_rows)
    : engine_(engine),
      input_(input),
      request_(std::move(request)),
      has_whole_rows_(has_whole_rows) {
  request_.roots = input.facts().roots;
  request_.lacking_is_null = input.facts().files > 1;
  set_fields(std::exchange(request_.fields, {}));
  list_first_names();
}

void TableFiles::list_first_names() {
  first_names_ = head_.names;
  const NameIndex own(head_.names);
  std::ranges::copy_if(head_.folder_keys, std::back_inserter(first_names_),
                       [&](const std::string& key) { return !own.find(key); });
}

void TableFiles::set_fields(const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    const auto [entry, is_new] = slots_by_field_.try_emplace(field.name, request_.fields.size());
    if (is_new) request_.fields.push_back(field);
    Field::Use& use = request_.fields[entry->second].use;
    use = std::max(use, field.use);
  }
  request_.only_counts_rows = request_.fields.empty() && !has_whole_rows_;
  look();
}

void TableFiles::choose_fields(const std::vector<Field>& fields, bool has_whole_rows) {
  if (!std::exchange(request_.awaits_fields, false)) return;
  const bool had_names = head_.stored.has_names;
  has_whole_rows_ = has_whole_rows;
  set_fields(fields);
  if (!had_names && head_.stored.has_names) list_first_names();
}

void TableFiles::look() {
  const Phase phase(engine_.report, "survey");
  head_ = look_at_head(input_, request_, has_whole_rows_);
  has_seen_all_names_ = has_resolved_ambiguities_ = false;
  sample_.reset();
  slots.clear();
  slots.reserve(head_.specs.size());
  for (std::size_t slot = 0; slot < head_.specs.size(); ++slot) {
    const ColumnSpec& spec = head_.specs[slot];
    const bool is_folder = head_.folder_slots.contains(slot);
    const bool is_typed = spec.type.id != TypeId::text;
    slots.push_back({.spec = spec,
                     .counts = head_.counts[slot],
                     .is_known = is_folder || is_typed || !head_.stored.kind,
                     .is_folder = is_folder,
                     .is_exact = head_.exact_slots.contains(slot)});
  }
  head_.specs = Schema();  // a table may have very many
  head_.counts = std::vector<CellCounts>();
  apply_declared_types(0);
}

void TableFiles::apply_declared_types(std::size_t from) {
  if (request_.format.types.empty()) return;
  std::multimap<std::string, std::size_t> by_name;
  for (std::size_t slot = from; slot < slots.size(); ++slot)
    by_name.emplace(slots[slot].spec.name, slot);
  const std::vector<std::string> names = names_of_slots();
  const NameIndex of_slots(names);
  const NameIndex of_file(head_.names);
  for (const auto& [name, type] : request_.format.types) {
    const auto column = of_file.find_by_name_or_number(name);
    const auto named = of_slots.find(column ? head_.names[*column] : name);
    if (!name.empty() && !named) continue;
    const auto [first, last] = name.empty() ? std::pair(by_name.begin(), by_name.end())
                                            : by_name.equal_range(names[*named]);
    for (auto entry = first; entry != last; ++entry) {
      Slot& slot = slots[entry->second];
      slot.declared = DeclaredType::named(type);
      slot.spec = {.name = slot.spec.name, .storage = Storage::text, .locale = slot.spec.locale};
      slot.spec.locale.has_sizes = slot.declared->is_size;
      slot.is_known = false;
    }
  }
}

std::uint64_t TableFiles::bytes() const {
  return input_.facts().has_pipe ? std::uint64_t{1} << 50U : input_.facts().bytes;
}

std::optional<std::size_t> TableFiles::slot_of(const std::string& field) const {
  const auto found = slots_by_field_.find(field);
  return found == slots_by_field_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> TableFiles::names_of_slots() const {
  std::vector<std::string> names;
  for (const Slot& slot : slots) names.push_back(slot.spec.name);
  return names;
}

std::vector<std::size_t> TableFiles::whole_row() const {
  std::vector<std::size_t> all;
  for (std::size_t slot = first_own_slot(); slot < slots.size(); ++slot) all.push_back(slot);
  for (std::size_t slot = request_.fields.size(); slot < first_own_slot(); ++slot)
    all.push_back(slot);
  return all;
}

void TableFiles::forget_uses() {
  for (Slot& slot : slots) slot.use = {};
  needs_all_names = refuses_long_rows = false;
}

bool TableFiles::add_field(const Field& field) {
  if (!slots_by_field_.try_emplace(field.name, request_.fields.size()).second) return false;
  request_.fields.push_back(field);
  look();
  return true;
}

TableRequest TableFiles::request_of(const ScanOptions& pass) const {
  TableRequest request = request_for(
      head_, request_, has_whole_rows_ && (needs_all_names || (pass.has_whole_rows && !is_json())));
  request.wants_shard = pass.wants_shard;
  request.wants_range = pass.wants_range;
  // Parquet then keeps even its numbers as a dictionary.
  request.merges_repeats = request.slots() == 1;
  for (std::size_t slot = 0; slot < request.slots(); ++slot) {
    const Slot& own = slots[slot];
    const Field::Use use =
        slot < request.fields.size() ? request.fields[slot].use : Field::Use::text;
    request.uses.push_back({.is_read = own.is_counted(),
                            .needs_marks = use == Field::Use::number ||
                                           (own.use.needs_marks && use != Field::Use::time),
                            .needs_orders = use == Field::Use::time || own.use.needs_orders,
                            .is_exact = own.is_exact,
                            .has_sizes = own.spec.locale.has_sizes});
  }
  for (const std::size_t slot : pass.slots) request.uses[slot].is_read = true;
  return request;
}

// A column that is parsed once its rows have left their file needs the locale that a pass will
// find.
bool TableFiles::resolve_ambiguities() {
  const auto is_ambiguous = [](const Slot& slot) {
    return slot.use.needs_orders && slot.spec.locale.is_ambiguous();
  };
  if (has_resolved_ambiguities_ || input_.facts().has_pipe ||
      std::ranges::none_of(slots, is_ambiguous))
    return false;
  has_resolved_ambiguities_ = true;
  const TableReader reader(request_of({.has_whole_rows = true}));
  sniff(input_, reader);
  Layout layout;
  for (const Shard& shard : input_.shards()) {
    if (!head_.file.starts_with(shard.file.path) || !layout.name.empty()) continue;
    const auto shared = input_.layouts().find(shard.table);
    if (shared != input_.layouts().end()) layout = shared->second;
    if (!layout.name.empty()) continue;
    input_.look(shard, [&](ShardReader& shard_reader) {
      if (shard_reader.name() == head_.file) layout = detect_layout(reader, shard_reader);
    });
  }
  const std::vector<Locale> locales = input_.comm().broadcast(layout.locales);
  for (std::size_t slot = 0; slot < locales.size(); ++slot) {
    if (!is_ambiguous(slots[slot])) continue;
    slots[slot].spec.locale.marks = locales[slot].marks;
    slots[slot].spec.locale.orders = locales[slot].orders;
    if (!slots[slot].is_known)
      slots[slot].counts.counts[CellCounts::ambiguous] *=
          std::has_single_bit(locales[slot].orders) ? 0U : 1U;
  }
  return true;
}

ColumnPtr TableFiles::column(SourceBatch& batch, std::size_t slot, RowFaults& faults) const {
  const ColumnSpec& own = batch.spec(slot);
  const ColumnSpec& wanted = slots[slot].spec;
  ColumnPtr cells = batch.read(slot);
  if (own.storage == wanted.storage && (own.storage != Storage::native || own.type == wanted.type))
    return cells;
  return cast(cells, own, wanted, faults);
}

}  // namespace rankfold::detail
