#pragma once

#include "rankfold/sql/binder/from_table.h"
#include "rankfold/sql/planner/join_planner.h"

namespace rankfold::detail {

// The tables of a SELECT, and the columns that its names mean.
class FromClause : Immovable {
 public:
  FromClause(const Statement& select, const BindingContext& context);  // collective

  bool has_joins() const { return tables_.size() > 1; }

  // Nothing unless a table is known to have it. It throws if several have.
  std::optional<Tree> find(const Tree& field);
  bool is_qualified(const Tree& field) const;  // by one of these tables
  Tree resolve_unknown(const Tree& field, std::vector<std::string> aliases);  // see FromTable

  struct StarColumn {
    Tree value;
    std::string name;
    std::size_t table;
    std::size_t place;
  };
  std::vector<StarColumn> of_star(const Tree& star);

  // Collective. `bind_on` is given each ON, and meanwhile names mean the tables of its join alone.
  Relation plan(Conjuncts where, FunctionRef<Conjuncts(const Tree&)> bind_on);

 private:
  // The tables whose columns can be named. A semi or anti join shows its right side to its ON
  // alone.
  struct NameScope {
    const TableReference* tables;
    bool is_of_on = false;
  };

  void open(const TableReference& table, bool may_be_absent);
  void choose_fields();
  std::vector<std::size_t> tables_in(NameScope scope) const;
  std::optional<std::size_t> table_for_unknown(const std::string& name, NameScope scope) const;
  std::optional<Tree> find(const Tree& field, NameScope scope);
  Tree resolve_unknown(const Tree& field, std::vector<std::string> aliases, NameScope scope);
  Tree shared_column(const Tree& name, const TableReference& side);
  Tree column_of_table(Expr column, std::size_t table, const TextPlace& place);
  std::vector<StarColumn> columns_of(const TableReference& table, const TextPlace& place);
  JoinTree tree_of(const TableReference& table, FunctionRef<Conjuncts(const Tree&)> bind_on);

  const Statement& select_;
  const BindingContext& context_;
  TableReference no_table_;
  NameScope scope_;
  std::deque<FromTable> tables_;
  std::map<const TableReference*, std::size_t> numbers_;
  std::map<ColumnId, TableSet> table_of_column_;
};

}  // namespace rankfold::detail
