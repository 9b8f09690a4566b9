#pragma once

#include "rankfold/sql/binder/bind_statement.h"
#include "rankfold/sql/binder/column_names.h"

namespace rankfold::detail {

// One table of a FROM: files, a query, or the one empty row of a SELECT without FROM.
class FromTable : Immovable {
 public:
  // Collective. `may_be_absent` is for a side of an outer join.
  FromTable(const TableReference* table, const Statement& select, const BindingContext& context,
            bool may_be_absent);

  const ColumnNames& names() const { return names_.value(); }
  // Such as JSON, whose later records may have further members, or a file whose header is in doubt.
  bool may_have_other_names() const;

  // Collective, and needed once before the rest. It tells the reader of files which fields to find.
  void choose_fields(const std::vector<std::string>& wanted);

  // Nothing unless the table is known to have it.
  std::optional<Expr> find(const std::string& name);
  // For a name that is no alias either. A later record of JSON may have it, and otherwise this
  // throws, with the nearest of all names.
  Expr resolve_unknown(const Tree& field, std::vector<std::string> other_names);
  const std::vector<Expr>& columns() { return rows_.value().columns(); }
  Relation take_rows();

 private:
  void open_files(const TableReference& table);
  void name_columns();
  bool takes_any_name() const;
  Field field_for(const ColumnNames::FoundName& found) const;

  const TableReference* table_;
  const BindingContext& context_;
  std::string alias_;
  bool is_joined_;
  bool may_be_absent_;
  bool has_whole_rows_ = true;
  std::optional<std::size_t> files_;  // among the catalog's tables, while they resolve its names
  std::optional<Relation> rows_;
  std::optional<ColumnNames> names_;
  std::optional<Expr> file_name_;
};

}  // namespace rankfold::detail
