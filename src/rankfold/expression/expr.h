#pragma once

// An expression whose names are resolved and whose types are known. It is plain data: what a
// function needs beside its columns, such as a pattern, is a constant among its arguments.

#include <string>
#include <vector>

#include "rankfold/columns/batch.h"
#include "rankfold/columns/convert.h"
#include "rankfold/columns/type.h"

namespace rankfold::detail {

struct Expr {
  enum class Kind { column, constant, call };

  Kind kind = Kind::column;
  ColumnSpec spec = {};  // of its result
  ColumnId column = 0;
  ColumnPtr value = nullptr;  // a constant's one row
  std::string function = {};  // see functions/functions.h
  std::vector<Expr> arguments = {};
  bool ignores_faults = false;  // those of its own function give null, as in TRY_CAST
  std::size_t size = 1;         // in nodes, without the constants

  bool is_column() const { return kind == Kind::column; }
  bool is_constant() const { return kind == Kind::constant; }
  std::string_view text() const { return value->texts()[0]; }  // of a constant
  bool is_null() const { return is_constant() && value->is_null(0); }
  // Then it takes the type of what it meets.
  bool is_quoted() const { return is_constant() && spec.type.id == TypeId::text && !is_null(); }
  ColumnIds columns() const;  // each once
};

// Equal texts stand for equal values. With the plan's columns, it shows their names too.
std::string to_string(const Expr& expr, const Schema* columns = nullptr);

Expr column_expr(ColumnId id, ColumnSpec spec);
Expr constant(std::string_view text);
Expr constant(const Decimal& value, Family family);
Expr constant(std::int64_t integer);
Expr constant(ColumnPtr value, ColumnSpec spec);
Expr null_constant(ColumnSpec spec = {.type = {TypeId::null}});
Expr call(std::string function, std::vector<Expr> arguments, ColumnSpec result);
Expr predicate(std::string function, std::vector<Expr> arguments);

void append_conjuncts(Expr condition, std::vector<Expr>& all);
void replace_column(Expr& expr, ColumnId column, const Expr& by);

// These give their argument itself where there is nothing to do.
Expr as_text(Expr cells);
// With `places`, a fault names that column's text as its place.
Expr parsed(Expr cells, Family family, Strictness strictness, const std::string& zone = "",
            std::optional<Expr> places = std::nullopt);

// A type that holds all of a family's values.
Type widest_type(Family family);

// For a call's arguments, which a list in braces would copy.
template <class... Exprs>
std::vector<Expr> exprs_of(Exprs... given) {
  std::vector<Expr> all;
  all.reserve(sizeof...(given));
  (all.push_back(std::move(given)), ...);
  return all;
}

}  // namespace rankfold::detail
