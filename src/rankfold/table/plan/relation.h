#pragma once

#include "rankfold/columns/name_index.h"
#include "rankfold/expression/binder.h"
#include "rankfold/table/plan/catalog.h"

namespace rankfold::detail {

// The part of a plan that has been bound so far, and what the next step may know about its rows.
class Relation final : public Scope {
 public:
  Relation(Catalog& catalog, std::size_t table, const TableFormat& format);
  Relation(Catalog& catalog, PlanNode source, std::vector<Expr> columns);  // of no table

  static constexpr std::size_t no_table = SIZE_MAX;

  PlanNode node;
  StoredAs stored;
  std::size_t first_table;  // whose layout and marks the output takes
  std::uint64_t bytes_of_input;
  bool is_stored = false;            // its rows have left their file
  bool is_as_written = false;        // by extract(), so that text gets no type in text formats
  bool is_of_query = false;          // so it is TSV unless the output asks otherwise
  bool has_unknown_columns = false;  // since an input is empty

  // The values that a column of text was printed from, which are quicker to group.
  std::map<ColumnId, Expr> printed_from;

  std::optional<Expr> line_ends;  // while its rows are lines of plain text, in the column "text"

  // Some documents have got another text, while the rows are still those of their files.
  struct ReplacedText {
    Expr old_cells;
    Expr new_texts;  // null in the other rows
    Expr cells;      // both together
  };
  std::optional<ReplacedText> replaced;
  void replace_text(const Expr& old_cells, const Expr& new_texts);

  // While it has just the columns of its files, those resolve its fields.
  std::optional<std::size_t> table() const { return table_; }
  const std::vector<Expr>& columns();  // each with its name
  void set_columns(std::vector<Expr> columns);
  std::optional<std::size_t> place_of(const std::string& field);  // among those

  // It may end in a period. Throws an Error that lists the names.
  Expr resolve(const Field& field);
  Expr resolve_name(const Field& field);  // where a period is a part of the name

  void add_node(decltype(PlanNode::step) step);
  // The columns that hold them, which a Project makes unless they are there.
  std::vector<Expr> compute(const std::vector<Expr>& exprs);
  Expr compute(const Expr& expr) { return compute(std::vector{expr})[0]; }

  Expr field(const std::string& name) override;
  Family family_of(const Expr& cells) override { return catalog_->family_of(cells); }
  bool has_quoted_numbers(const Expr& cells) override;
  Family likely_family(const Expr& cells) override;
  ColumnSpec typed(const Expr& cells) override { return catalog_->typed(cells); }
  std::optional<bool> has_only_integers(const Expr& numbers) override;
  Expr values_of(const Expr& cells, Family family, Strictness strictness,
                 const std::string& in_zone) override;
  Expr with_nulls(const Expr& cells) override {
    return catalog_->with_nulls(cells, TypeQuestion::marks_are_null);
  }

 private:
  Expr member_of(const Expr& column, const std::string& path, const Field& field);
  void put_replaced_text();

  Catalog* catalog_;
  std::optional<std::size_t> table_;
  std::optional<std::vector<Expr>> columns_;
  std::optional<NameIndex> names_;
};

// The field without its periods, as its file must have it.
Field field_in_file(Field field);
Expr no_values(std::string name);  // a column for a table without rows
Expr has_id(const Expr& cells);    // true, or else a fault
std::vector<std::string> names_of(const std::vector<Expr>& columns);
std::vector<Expr> with_different_names(std::vector<Expr> columns);

}  // namespace rankfold::detail
