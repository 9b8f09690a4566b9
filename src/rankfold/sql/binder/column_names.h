#pragma once

#include "rankfold/columns/name_index.h"
#include "rankfold/sql/binder/rows_binder.h"
#include "rankfold/sql/parser/statement.h"

namespace rankfold::detail {

// Finds the columns that a SELECT names among those of its table.
class ColumnNames {
 public:
  // For a table of files, it is collective, and tells their reader which fields the SELECT needs.
  static void choose_fields(TableFiles& files, const Statement& select);
  ColumnNames(RowsBinder& binder, const Statement& select, std::optional<Expr> file_name,
              bool is_of_files);

  // Nothing unless the table is known to have it.
  std::optional<Expr> find(const std::string& name);
  // For a name that is no alias either. A later record of JSON may have it, and otherwise this
  // throws.
  Expr resolve_unknown(const ParsedExpression& field, std::vector<std::string> aliases);
  std::vector<Expr> of_star(const ParsedExpression& star);

 private:
  RowsBinder& binder_;
  std::string alias_;
  std::optional<Expr> file_name_;
  bool is_of_files_;
  bool has_whole_rows_;
  std::vector<std::string> names_;
  NameIndex index_;
};

}  // namespace rankfold::detail
