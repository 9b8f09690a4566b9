#pragma once

#include "rankfold/expression/evaluator.h"
#include "rankfold/table/plan/binder.h"

namespace rankfold::detail {

// Computes expressions of some rows, each once. The binders of a SELECT's clauses share it.
class RowsBinder : public ExpressionBinder {
 public:
  RowsBinder(Catalog& of_plan, Relation& of_select)
      : ExpressionBinder(of_select, Grammar::sql), catalog(of_plan), rows(of_select) {}

  Catalog& catalog;
  Relation& rows;

  Expr compute(Expr expr);  // its column
  Expr row_id();
  Expr position();
  void start_anew();  // after a node that passes no column on

  // SQL text in which a, b and so on stand for the operands.
  Expr formula(const std::string& text, std::vector<Expr> operands);

  // Such as the items of a list in JSON. Their type is not known, so any may be a number.
  bool is_uncounted_json(const Expr& given) const;
  Expr carried(const Expr& given);  // as a value that is only moved

  // Equal for equal values. Text and integers stay as they were written, which saves parsing them.
  Expr group_key(const Expr& given);
  // `how` is as ExpressionParser::order_item() names it.
  KeyExprs order_key(const Expr& given, std::string_view how);
  KeyPart compute(const KeyExprs& key);
  Expr sort_key(const Expr& given, std::string_view how);
  // The value behind the sort keys, as bytes, and the value again from a column of such.
  Expr with_key(Expr value, std::vector<Expr> keys);
  static Expr without_key(Expr keyed, const Expr& value);

  Expr filtered(Expr value, const ParsedExpression& call);  // null where its FILTER does not hold
  Expr summand(const Expr& given);
  static ColumnSpec spec_of_sum(const Expr& summand, bool is_mean);
  Expr add_column(ColumnSpec spec, const Expr& made_of);

 private:
  Expr cached(const Expr& expr);
  void share_parsing(Expr& expr, bool is_of_all_rows);
  Expr numbering(bool is_position);

  std::map<std::string, ColumnId> computed_;
};

ParsedExpression bound_node(Expr expr, TextPlace place);
// The node with each argument replaced.
ParsedExpression with_arguments(const ParsedExpression& node,
                                FunctionRef<ParsedExpression(const ParsedExpression&)> replace);
// Its function, if it is a call of that kind. An aggregate with OVER counts as a window function.
const Function* function_of_kind(const ParsedExpression& node, Function::Kind kind);

void refuse_fields(const ParsedExpression& node);  // where there is no table

}  // namespace rankfold::detail
