// A name may be a column's, start with the table's alias, go on into a member, or be a column's
// number.

#include "rankfold/sql/binder/column_names.h"

#include "rankfold/formats/table/show_names.h"
#include "rankfold/text/nearest_names.h"

namespace rankfold::detail {
namespace {

struct FoundName {
  std::size_t place;
  std::string member;  // a dotted path
};

std::string without_alias(const std::string& name, const std::string& alias) {
  const bool has_it = !alias.empty() && ascii_lower(name).starts_with(ascii_lower(alias) + ".");
  return has_it ? name.substr(alias.size() + 1) : name;
}

std::optional<FoundName> find_name(const NameIndex& index, const std::string& name,
                                   const std::string& alias) {
  const std::array forms{name, without_alias(name, alias)};
  for (const std::string& form : forms) {
    if (const auto place = index.find_by_name_or_number(form)) return FoundName{*place, ""};
  }
  for (const std::string& form : {forms[1], forms[0]}) {
    if (const auto start = index.find_start_of(form)) return FoundName{start->first, start->second};
  }
  return std::nullopt;
}

Field field_for(std::string name) { return {std::move(name), Field::Use::text, "the query"}; }

// A reader knows the columns of a file without a header by their numbers.
Field field_for(const FoundName& found, const TableFiles& files) {
  const bool is_numbered =
      !files.head().stored.has_names && found.place < files.head().names.size();
  return field_for(
      (is_numbered ? std::to_string(found.place + 1) : files.names_at_first_look()[found.place]) +
      (found.member.empty() ? "" : "." + found.member));
}

bool has_star(const Statement& select) {
  return !select.from.value().column_names.empty() ||
         std::ranges::any_of(select.items, [](const SelectItem& item) {
           return item.value.kind == ParsedExpression::Kind::star;
         });
}

bool takes_any_name(const TableFiles& files) {
  return files.is_json() || !files.head().stored.kind;
}

}  // namespace

void ColumnNames::choose_fields(TableFiles& files, const Statement& select) {
  const std::string& alias = select.from.value().alias;
  const NameIndex index(files.names_at_first_look());
  std::set<std::string> other_names{"filename"};
  for (const SelectItem& item : select.items) {
    if (item.has_alias) other_names.insert(ascii_lower(item.name));
  }
  std::vector<Field> fields;
  const bool has_whole_rows = has_star(select);
  select.for_each_node([&](const ParsedExpression& node) {
    if (node.kind != ParsedExpression::Kind::field || !select.from->column_names.empty()) return;
    const auto found = find_name(index, node.text, alias);
    if (found && !(has_whole_rows && found->member.empty()))
      fields.push_back(field_for(*found, files));
    // A name may also show that a first row of text is a header.
    if (!found && (takes_any_name(files) || !files.head().stored.has_names) &&
        !other_names.contains(ascii_lower(without_alias(node.text, alias))))
      fields.push_back(field_for(without_alias(node.text, alias)));
  });
  files.choose_fields(fields, has_whole_rows);
}

ColumnNames::ColumnNames(RowsBinder& binder, const Statement& select, std::optional<Expr> file_name,
                         bool is_of_files)
    : binder_(binder),
      alias_(select.from ? select.from->alias : ""),
      file_name_(std::move(file_name)),
      is_of_files_(is_of_files),
      has_whole_rows_(!is_of_files || has_star(select)),
      names_(has_whole_rows_
                 ? names_of(binder.rows.columns())
                 : binder.catalog.tables[binder.rows.first_table].names_at_first_look()),
      index_(names_) {}

std::optional<Expr> ColumnNames::find(const std::string& name) {
  const auto found = find_name(index_, name, alias_);
  if (!found)
    return ascii_lower(without_alias(name, alias_)) == "filename" ? file_name_ : std::nullopt;
  Relation& rows = binder_.rows;
  if (!has_whole_rows_ || (is_of_files_ && !found->member.empty()))
    return rows.resolve_name(field_for(*found, binder_.catalog.tables[rows.first_table]));
  Expr column = rows.columns()[found->place];
  if (found->member.empty()) return column;
  if (column.spec.type.id != TypeId::record && column.spec.holds_bytes())
    return rows.resolve_name(field_for(names_[found->place] + "." + found->member));
  for (const std::string_view part : split(found->member, "."))
    column = binder_.bind_item(column, constant(part));
  return column;
}

Expr ColumnNames::resolve_unknown(const ParsedExpression& field, std::vector<std::string> aliases) {
  Relation& rows = binder_.rows;
  const std::string name = without_alias(field.text, alias_);
  if (rows.has_unknown_columns ||
      (is_of_files_ && takes_any_name(binder_.catalog.tables[rows.first_table])))
    return rows.resolve_name(field_for(name));
  for (TableFiles& files : binder_.catalog.tables) {
    if (files.needs_all_names && !files.knows_all_names() && files.count_in_advance())
      throw BindAgain{};
  }
  aliases.insert(aliases.end(), names_.begin(), names_.end());
  const std::string nearest = nearest_names(name, aliases);
  field.place.refuse("there is no column " + excerpt(name) + "; " +
                     (!nearest.empty() ? nearest
                      : names_.empty() ? "text goes in single quotes"
                                       : "the table has " + show_names(names_)));
}

std::vector<Expr> ColumnNames::of_star(const ParsedExpression& star) {
  if (!star.text.empty() && ascii_lower(star.text) != ascii_lower(alias_))
    star.place.refuse("there is no table " + excerpt(star.text));
  std::set<std::size_t> excluded;
  for (const ParsedExpression& field : star.arguments) {
    const auto found = field.kind == ParsedExpression::Kind::field
                           ? find_name(index_, field.text, alias_)
                           : std::nullopt;
    if (found && found->member.empty())
      excluded.insert(found->place);
    else
      resolve_unknown(field, {});
  }
  std::vector<Expr> columns;
  for (std::size_t place = 0; place < names_.size(); ++place) {
    if (!excluded.contains(place)) columns.push_back(binder_.rows.columns()[place]);
  }
  return columns;
}

}  // namespace rankfold::detail
