// Resolves a field's name among the columns that have been bound so far.

#include "rankfold/table/plan/relation.h"

#include <fmt/format.h>

#include "rankfold/expression/functions/periods.h"
#include "rankfold/formats/table/show_names.h"

namespace rankfold::detail {

Field field_in_file(Field field) {
  for (FieldAndPeriod parts = split_period(field.name); !parts.period.empty();
       parts = split_period(field.name)) {
    field.name = parts.name;
    field.use = Field::Use::time;
  }
  // So that a message about it names the periods.
  if (const std::size_t colon = field.name.rfind(':'); colon != npos && colon > 0)
    field.option += " (a time may end in " + list_of_periods() + ")";
  return field;
}

Expr no_values(std::string name) {
  return call("null if", {constant(""), constant("")}, {.name = std::move(name)});
}

Expr has_id(const Expr& cells) {
  return predicate("has id", {call("coalesce", {as_text(cells), constant("")}, {})});
}

std::vector<std::string> names_of(const std::vector<Expr>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Expr& column : columns) names.push_back(column.spec.name);
  return names;
}

std::vector<Expr> with_different_names(std::vector<Expr> columns) {
  const std::vector<std::string> names = made_different(names_of(columns));
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].spec.name = names[i];
  return columns;
}

Relation::Relation(Catalog& catalog, std::size_t table, const TableFormat& format)
    : node{ScanNode{table}},
      stored(catalog.tables[table].head().stored),
      first_table(table),
      bytes_of_input(catalog.tables[table].bytes()),
      has_unknown_columns(!stored.kind),
      catalog_(&catalog),
      table_(table) {
  zone = format.zone;
  stored.has_own_rows &= catalog.tables[table].head().folder_columns.empty();
}

Relation::Relation(Catalog& catalog, PlanNode source, std::vector<Expr> columns)
    : node(std::move(source)),
      stored{.has_names = true},
      first_table(no_table),
      bytes_of_input(0),
      is_stored(true),
      catalog_(&catalog),
      columns_(std::move(columns)) {}

const std::vector<Expr>& Relation::columns() {
  if (columns_) return *columns_;
  TableFiles& files = catalog_->tables[first_table];
  files.needs_all_names = files.is_json();
  columns_.emplace();
  for (const std::size_t slot : files.whole_row())
    columns_->push_back(catalog_->scanned({first_table, slot}));
  if (replaced) put_replaced_text();
  return *columns_;
}

void Relation::replace_text(const Expr& old_cells, const Expr& new_texts) {
  if (replaced) set_columns(columns());  // only one replacement can be put into a line
  const ColumnSpec& spec = old_cells.spec;
  const bool is_list = spec.type.id == TypeId::list && spec.type.members[0].type.id == TypeId::text;
  const bool holds_text =
      spec.type.id == TypeId::text || spec.type.id == TypeId::bytes || spec.type.id == TypeId::null;
  if (spec.storage == Storage::native && !holds_text && !is_list)
    throw Error(
        fmt::format("the field {} is {}, and not text", excerpt(spec.name), spec.type.name()));
  Expr cells = compute(call("with new text", {old_cells, new_texts}, spec));
  replaced = {old_cells, new_texts, std::move(cells)};
  if (columns_) put_replaced_text();
}

void Relation::put_replaced_text() {
  const Expr& cells = replaced.value().cells;
  std::vector<Expr>& all = columns_.value();
  const auto place = NameIndex(names_of(all)).find_by_name_or_number(cells.spec.name);
  if (!place && has_unknown_columns) return;
  if (!place)
    throw Error(
        fmt::format("{} lies within another column, so lines can be removed from it only from JSON "
                    "Lines to JSON Lines; "
                    "make it a column with `sql`, or choose --rules without c4",
                    excerpt(cells.spec.name)));
  const std::string name = all[*place].spec.name;
  (all[*place] = cells).spec.name = name;
}

void Relation::set_columns(std::vector<Expr> columns) {
  columns_ = std::move(columns);
  names_.reset();
  table_.reset();
  replaced.reset();
  line_ends.reset();
  stored.has_own_rows = false;
}

std::optional<std::size_t> Relation::place_of(const std::string& field) {
  if (!names_) names_.emplace(names_of(columns()));
  return names_->find_by_name_or_number(field);
}

// A file's reader checks that some row has the member, and counts its cells.
Expr Relation::member_of(const Expr& column, const std::string& path, const Field& field) {
  const auto read = catalog_->slot_read_by(column);
  if (!read)
    return call("member", {column, constant(path)}, {.name = field.name, .storage = Storage::json});
  TableFiles& files = catalog_->tables[read->table];
  Field within = field;
  within.name = catalog_->slot(*read).spec.name + "." + path;
  if (files.add_field(within)) throw BindAgain{};
  Expr member = catalog_->scanned({read->table, files.slot_of(within.name).value()});
  member.spec.name = field.name;
  return member;
}

Expr Relation::resolve_name(const Field& field) {
  if (table_) {
    TableFiles& files = catalog_->tables[*table_];
    if (files.add_field(field)) throw BindAgain{};
    Expr cells = catalog_->scanned({*table_, files.slot_of(field.name).value()});
    const bool is_replaced =
        replaced && ascii_lower(cells.spec.name) == ascii_lower(replaced->cells.spec.name);
    return is_replaced ? replaced->cells : cells;
  }
  if (const auto place = place_of(field.name)) return columns()[*place];
  if (const auto start = names_->find_start_of(field.name);
      start && columns()[start->first].spec.holds_bytes())
    return member_of(columns()[start->first], start->second, field);
  for (TableFiles& files : catalog_->tables) {
    if (files.needs_all_names && !files.knows_all_names() && files.count_in_advance())
      throw BindAgain{};
  }
  if (has_unknown_columns) return no_values(field.name);
  throw Error(fmt::format("the table has no field {} for {}; its fields are {}",
                          excerpt(field.name), field.option, show_names(names_of(columns()))));
}

Expr Relation::resolve(const Field& field) {
  const FieldAndPeriod parts = split_period(field.name);
  if (parts.period.empty()) return resolve_name(field_in_file(field));
  const Expr cells = resolve({parts.name, Field::Use::time, field.option, field.usual_name});
  Expr starts =
      cut_to_period(values_of(cells, Family::time, Strictness::strict, zone), parts.period);
  starts.spec.name = cells.spec.name;
  return starts;
}

Expr Relation::values_of(const Expr& cells, Family family, Strictness strictness,
                         const std::string& in_zone) {
  return catalog_->values_of(cells, family, strictness, is_stored, in_zone);
}

Expr Relation::field(const std::string& name) {
  return resolve({name, Field::Use::text, "--where (text goes in single quotes)"});
}

bool Relation::has_quoted_numbers(const Expr& cells) {
  return cells.spec.storage == Storage::json &&
         catalog_->ask(cells, TypeQuestion::has_quoted_numbers) != 0;
}

Family Relation::likely_family(const Expr& cells) {
  const Family likely =
      cells.spec.storage == Storage::native ? Family::none : catalog_->likely_family(cells);
  return likely == Family::none ? family_of(cells) : likely;
}

std::optional<bool> Relation::has_only_integers(const Expr& numbers) {
  std::optional<bool> all;
  for (const Catalog::SlotId id : catalog_->lineage_of(numbers).slots) {
    if (catalog_->slot(id).spec.storage == Storage::native) return std::nullopt;
    all = catalog_->slot(id).ask(TypeQuestion::has_only_integers) != 0 && all.value_or(true);
  }
  return all;
}

void Relation::add_node(decltype(PlanNode::step) step) {
  PlanNode above{std::move(step)};
  above.inputs.push_back(std::move(node));
  node = std::move(above);
}

std::vector<Expr> Relation::compute(const std::vector<Expr>& exprs) {
  ProjectNode project;
  std::map<std::string, ColumnId> known;
  std::vector<Expr> results;
  for (const Expr& expr : exprs) {
    if (expr.is_column()) {
      results.push_back(expr);
      continue;
    }
    const auto [entry, is_new] = known.try_emplace(to_string(expr), catalog_->next_id());
    if (is_new) project.columns.emplace_back(catalog_->add_result_of(expr).column, expr);
    results.push_back(column_expr(entry->second, expr.spec));
  }
  if (auto* const last = std::get_if<ProjectNode>(&node.step))
    std::ranges::move(project.columns, std::back_inserter(last->columns));
  else if (!project.columns.empty())
    add_node(std::move(project));
  return results;
}

}  // namespace rankfold::detail
