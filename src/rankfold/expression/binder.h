#pragma once

// From a parsed expression to an Expr.
//
// A text file's cells stay as they are until something needs their values. The types decide how a
// comparison is made:
//
// | Cells against      | Are compared                                                      |
// |--------------------|-------------------------------------------------------------------|
// | a number or a time | as that, and any other cell is a fault                            |
// | a quoted value     | by their type if the value has that, else as they were written    |
// | other cells        | by the type of the first that are not text                        |
//
// In the last two, a word among values is a fault only for an order. It is simply not equal.

#include "rankfold/columns/convert.h"
#include "rankfold/expression/functions/functions.h"
#include "rankfold/expression/parser.h"
#include "rankfold/formats/public/table_format.h"

namespace rankfold::detail {

// The table that an expression is about. Asking for a type may have a cost, so it is done only
// where the answer matters.
class Scope {
 public:
  virtual ~Scope() = default;
  virtual Expr field(const std::string& name) = 0;
  virtual Family family_of(const Expr& cells) = 0;
  virtual Family likely_family(const Expr& cells) = 0;  // where a cell of another is a fault anyway
  virtual ColumnSpec typed(const Expr& cells) = 0;
  virtual bool has_quoted_numbers(const Expr& cells) = 0;  // JSON's strings, such as "007"
  // For numbers with an open scale. Nothing if they are not a column's, whose cells are counted.
  virtual std::optional<bool> has_only_integers(const Expr& numbers) = 0;
  virtual Expr values_of(const Expr& cells, Family family, Strictness strictness,
                         const std::string& zone) = 0;
  virtual Expr with_nulls(const Expr& cells) = 0;  // for the marks that stand for null in them

  std::string zone;  // on whose clock times are cut and taken apart; UTC if it is empty
};

// What a file's reader must find for a condition.
std::vector<Field> fields_in(const ParsedExpression& condition);

// Those that take a ParsedExpression throw a PlacedError, and the others a UsageError.
class ExpressionBinder {
 public:
  ExpressionBinder(Scope& scope, Grammar grammar) : scope_(scope), grammar_(grammar) {}

  Expr bind(const ParsedExpression& node);
  Expr bind_condition(const ParsedExpression& node);
  Decimal bind_constant(const ParsedExpression& node);     // a number
  std::uint64_t bind_count(const ParsedExpression& node);  // a whole one, from 0

  // bind_conversions.cpp. All but `as_value` take any cells for what is asked, and a cell that is
  // not is a fault.
  Expr as_value(Expr given);  // cells as their type says
  Expr as_number(Expr given);
  Expr as_quantity(Expr given);  // a number, a time or an interval, whichever it seems to be
  // Such as a column of an empty file. It could be of any type, and so could what is made of it.
  bool has_no_values(const Expr& given);
  Expr as_boolean(Expr given);
  Expr as_list(Expr given);
  Expr as_item(Expr given);  // with a type that a list can have in Parquet
  ColumnSpec common_spec(
      std::span<const Expr> given);  // of native values that can stand for them all
  Expr converted(Expr given, const ColumnSpec& to);

  Expr bind_item(Expr nested, Expr index);
  Expr arithmetic(const std::string& sign, Expr left, Expr right);  // bind_arithmetic.cpp
  Expr comparison(std::string sign, Expr left, Expr right);         // bind_comparisons.cpp
  void check_comparable(const Expr& left, const Expr& right) const;

 private:
  using Nodes = std::span<const ParsedExpression>;

  Expr bind_term(const ParsedExpression& node);  // which may be an interval of months
  Expr bind_call(const ParsedExpression& node);
  std::optional<Expr> bind_operator(const ParsedExpression& node);
  Expr bind_choice(const ParsedExpression& node);
  Expr bind_function(ParsedExpression node);
  Expr as_parameter(Expr given, std::string_view type, bool needs_exact_type);

  Expr bind_cast(const ParsedExpression& node);
  Expr cast_to_number(Expr given, const std::string& type, Nodes digits, bool is_tried);
  Expr cast_to_time(const Expr& given, const std::string& type, bool is_tried);
  ColumnSpec spec_of_values(const Expr& given);
  Expr as_time(Expr given, const std::string& zone);
  Expr with_exact_type(Expr times, const Expr& cells, const std::string& zone);

  Expr bind_interval(const ParsedExpression& node);
  Expr number_arithmetic(const std::string& sign, Expr left, Expr right);
  Expr time_arithmetic(const std::string& sign, Expr left, Expr right);

  Family family_for(const Expr& cells, std::string_view quoted);
  Expr order_with_constant(const std::string& sign, const Expr& left, const Expr& value);
  Expr compare_columns(const std::string& sign, const Expr& left, const Expr& right);
  Expr equals_any(const Expr& left, std::span<const Expr> items);

  Scope& scope_;
  Grammar grammar_;
};

// The call under its function's first name, with the usual values of the arguments that it lacks.
// Throws a PlacedError unless the function takes so many.
ParsedExpression completed_call(ParsedExpression call, const Function& function);

// Helpers for the binders' files. All fold constants.
Expr negation(Expr condition);
Expr is_null(Expr values);
Expr all_of(std::vector<Expr> conditions);
Expr when(Expr condition, Expr value);          // and else null
Expr words_of(const Expr& cells);               // their texts, or null for a mark such as NA
ColumnSpec spec_of_result(const Expr& values);  // with their type and style alone
ColumnSpec spec_of_items(const Expr& list);
std::optional<Expr> interval_in(std::string_view text);  // such as '1 day 2 hours'
std::optional<Decimal> value_in(std::string_view quoted, Family family, const Locale& locale);
[[noreturn]] void refuse_type(const Expr& given, std::string_view wanted);

}  // namespace rankfold::detail
