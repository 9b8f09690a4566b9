// Opens one table of a FROM, and turns the names of its columns into expressions.

#include "rankfold/sql/binder/from_table.h"

#include <fmt/format.h>

#include "rankfold/base/public/sizes.h"
#include "rankfold/formats/table/show_names.h"
#include "rankfold/text/nearest_names.h"

namespace rankfold::detail {
namespace {

Field field_of_query(std::string name) { return {std::move(name), Field::Use::text, "the query"}; }

// Without one of its own, a file has its name up to the first dot.
std::string alias_of(const TableReference* table) {
  if (table == nullptr) return "";
  if (!table->alias.empty() || table->paths.size() != 1) return table->alias;
  const std::string name = table->paths[0].substr(table->paths[0].rfind('/') + 1);
  return name.substr(0, name.find('.'));
}

}  // namespace

FromTable::FromTable(const TableReference* table, const Statement& select,
                     const BindingContext& context, bool may_be_absent)
    : table_(table),
      context_(context),
      alias_(alias_of(table)),
      is_joined_(select.from && !select.from->sides.empty()),
      may_be_absent_(may_be_absent) {
  Catalog& catalog = context.catalog;
  const std::size_t first_table = catalog.tables_bound;
  const ColumnId first_column = catalog.next_id();
  if (table == nullptr)
    rows_ = stored_rows(catalog, "");
  else if (table->query)
    rows_ = bind_table_of_query(*table->query, context);
  else
    open_files(*table);
  if (may_be_absent)
    catalog.make_nullable(first_table, catalog.tables_bound, first_column, catalog.next_id());
  if (!files_) {
    name_columns();
    return;
  }
  names_.emplace(catalog.tables[*files_].names_at_first_look(), alias_);
  has_whole_rows_ = !table->column_names.empty() ||
                    std::ranges::any_of(select.items, [this](const SelectItem& item) {
                      return item.value.kind == Tree::Kind::star &&
                             (item.value.text.empty() || names().has_alias(item.value.text));
                    });
  if (!table->column_names.empty()) choose_fields({});
}

void FromTable::open_files(const TableReference& table) {
  Catalog& catalog = context_.catalog;
  const auto& [input, format, is_corpus, view] = context_.inputs.of(table);
  if (view != nullptr) return void(rows_ = view->bind(catalog, context_.open_table));
  if (!is_corpus) {
    files_ =
        context_.open_table({input, {.format = format.table, .fields = {}, .awaits_fields = true}});
    return;
  }
  const std::vector<Expr> columns{catalog.add({.name = "id"}, {}),
                                  catalog.add({.name = "text"}, {})};
  file_name_ = catalog.add({.name = "filename"}, {});
  catalog.skips_bad = input->options().skip_bad;
  rows_.emplace(catalog,
                PlanNode{DocumentsNode{
                    input, format, {columns[0].column, columns[1].column, file_name_->column}}},
                columns);
  rows_->bytes_of_input = input->facts().bytes;
}

void FromTable::name_columns() {
  Relation& rows = rows_.value();
  rows.zone = context_.inputs.zone();
  if (table_ != nullptr && (!table_->column_names.empty() || (may_be_absent_ && !files_))) {
    const std::vector<std::string>& names = table_->column_names;
    std::vector<Expr> columns = rows.columns();
    if (names.size() > columns.size())
      table_->place.refuse(fmt::format("this has {}, and gets {} names",
                                       show_count(columns.size(), "column"), names.size()));
    for (std::size_t i = 0; i < names.size(); ++i) columns[i].spec.name = names[i];
    for (Expr& column : columns) column.spec.is_nullable |= may_be_absent_;
    rows.set_columns(std::move(columns));
    files_.reset();
  }
  names_.emplace(has_whole_rows_ ? names_of(rows.columns())
                                 : context_.catalog.tables[rows.first_table].names_at_first_look(),
                 alias_);
}

bool FromTable::takes_any_name() const {
  if (!files_) return rows_.value().has_unknown_columns;
  const TableFiles& files = context_.catalog.tables[*files_];
  return files.is_json() || !files.head().stored.kind;
}

bool FromTable::may_have_other_names() const {
  return takes_any_name() || (files_ && !context_.catalog.tables[*files_].head().stored.has_names);
}

// A reader knows the columns of a file without a header by their numbers.
Field FromTable::field_for(const ColumnNames::FoundName& found) const {
  const TableFiles& files = context_.catalog.tables[files_.value()];
  const bool is_numbered =
      !files.head().stored.has_names && found.place < files.head().names.size();
  return field_of_query(
      (is_numbered ? std::to_string(found.place + 1) : names().names()[found.place]) +
      (found.member.empty() ? "" : "." + found.member));
}

void FromTable::choose_fields(const std::vector<std::string>& wanted) {
  if (!files_) return;
  std::vector<Field> fields;
  for (const std::string& name : wanted) {
    const auto found = names().find(name);
    if (!found || !has_whole_rows_ || !found->member.empty())
      fields.push_back(found ? field_for(*found) : field_of_query(names().without_alias(name)));
  }
  Catalog& catalog = context_.catalog;
  catalog.tables[*files_].choose_fields(fields, has_whole_rows_);
  rows_.emplace(catalog, *files_, context_.inputs.of(*table_).format.table);
  file_name_ = catalog.scanned(*files_, {0, ScanColumn::Kind::file_name}, {.name = "filename"});
  name_columns();
}

std::optional<Expr> FromTable::find(const std::string& name) {
  const auto found = names().find(name);
  if (!found)
    return ascii_lower(names().without_alias(name)) == "filename" ? file_name_ : std::nullopt;
  Relation& rows = rows_.value();
  if (!has_whole_rows_ || (files_ && !found->member.empty()))
    return rows.resolve_name(field_for(*found));
  Expr column = rows.columns()[found->place];
  if (found->member.empty()) return column;
  if (column.spec.type.id != TypeId::record && column.spec.holds_bytes())
    return rows.resolve_name(field_of_query(names().names()[found->place] + "." + found->member));
  for (const std::string_view part : split(found->member, "."))
    column = RowsBinder(context_.catalog, rows).bind_item(column, constant(part));
  return column;
}

Expr FromTable::resolve_unknown(const Tree& field, std::vector<std::string> other_names) {
  const std::string name = names().without_alias(field.text);
  if (takes_any_name()) return rows_.value().resolve_name(field_of_query(name));
  for (TableFiles& files : context_.catalog.tables) {
    if (files.needs_all_names && !files.knows_all_names() && files.count_in_advance())
      throw BindAgain{};
  }
  const std::vector<std::string>& own = names().names();
  other_names.insert(other_names.end(), own.begin(), own.end());
  const std::string nearest = nearest_names(name, other_names);
  field.place.refuse("there is no column " + excerpt(name) + "; " +
                     (!nearest.empty() ? nearest
                      : own.empty()
                          ? "text goes in single quotes"
                          : (is_joined_ && !alias_.empty() ? excerpt(alias_) : "the table") +
                                " has " + show_names(own)));
}

// What is left still resolves names.
Relation FromTable::take_rows() {
  PlanNode node = std::exchange(rows_.value().node, {ValuesNode{}});
  Relation rows = *rows_;
  rows.node = std::move(node);
  return rows;
}

}  // namespace rankfold::detail
