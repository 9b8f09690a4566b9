#pragma once

// The one table of all functions, which functions.cpp holds. The binder checks calls against it,
// the evaluator takes its kernels, and the manual's list is printed from it.

#include <functional>
#include <span>

#include "rankfold/columns/batch.h"
#include "rankfold/expression/expr.h"

namespace rankfold::detail {

// It gets a column for each argument, none with a dictionary. A constant may have just one row.
using KernelArguments = std::span<const ColumnPtr>;
using Kernel = std::function<ColumnPtr(KernelArguments, RowFaults&)>;

inline std::size_t rows_of(KernelArguments arguments) {
  std::size_t rows = 1;
  for (const ColumnPtr& argument : arguments) rows = std::max(rows, argument->size());
  return rows;
}

// From a kernel whose results for several rows would take too much memory.
struct BatchTooLarge {};

struct Function {
  enum class Kind { internal, general, number, text, time, list, quality, aggregate, window };

  Kind kind;
  // As in "name|other name(text, integer = 0[, 'unit']) text". A parameter in quotes is constant
  // text, and "..." repeats the last. An internal function has its name alone.
  std::string_view signature;
  std::string_view help = {};
  // For a call that outlives the kernel. There is none where the binder or a plan does the work.
  Kernel (*kernel)(const Expr& call) = nullptr;
  ColumnSpec (*result)(std::span<const Expr> arguments) = nullptr;  // where the signature has none
  bool sees_nulls = false;  // else a null argument gives null

  struct Parameter {
    std::string_view type;
    std::string_view usual_value;
    bool is_optional;
  };
  std::string_view name() const { return signature.substr(0, signature.find_first_of("|(", 1)); }
  std::vector<std::string_view> names() const;
  std::vector<Parameter> parameters() const;
  bool repeats_last() const { return signature.find("...") != std::string_view::npos; }
  std::string_view result_type() const;
  std::string call_text() const;  // with its first name alone, and without the result
};

std::span<const Function> all_functions();
const Function& function_of(const Expr& call);
// Those that a user can call by this name. Throws a UsageError with the nearest names if there is
// none.
std::vector<const Function*> functions_named(std::string_view name);
const Function* find_function(std::string_view name);  // the first of those, or null
std::string list_of_functions();                       // in Markdown

}  // namespace rankfold::detail
