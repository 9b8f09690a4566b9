#pragma once

#include "rankfold/sql/binder/bind_statement.h"

namespace rankfold::detail {

// The part of binding a SELECT that concerns the query around it. The conditions that name outer
// columns are taken out of its WHERE, and its later clauses then work for each key.
class CorrelationBinder {
 public:
  CorrelationBinder(RowsBinder& binder, Correlation* result) : binder_(binder), result_(result) {}

  Tree note_outer_column(Tree column, bool is_in_where);
  // Whether it has taken the condition.
  bool take_if_correlated(const Tree& condition);
  bool is_correlated() const { return !conditions_.empty(); }
  void bind_conditions();  // once the tables have been joined

  // For a clause that looks at several rows together. It throws if a condition beside the keys
  // would have to be tested before that.
  const std::vector<Expr>& keys_for(const char* clause) const;
  void set_keys(std::span<const Expr> grouped);
  void refuse(const char* clause) const;  // if it is correlated

  void set_totals(std::span<const Tree> items, const std::optional<Tree>& having);

 private:
  bool has_columns(const Tree& tree, bool outer) const;

  RowsBinder& binder_;
  Correlation* result_;
  std::set<ColumnId> outer_columns_;
  std::vector<Tree> conditions_;
  std::optional<TextPlace> other_than_equality_;
  std::vector<Expr> keys_;
};

}  // namespace rankfold::detail
