// A vectorized interpreter: each function runs over a whole column. Conditions narrow a selection
// vector, and a function of a dictionary column runs once for each entry.

#include "rankfold/expression/evaluator.h"

#include <algorithm>

#include "rankfold/columns/convert.h"
#include "rankfold/columns/integer_loops.h"

namespace rankfold::detail {
namespace {

std::vector<std::uint32_t> rows_that_are(const Column& truths, bool wanted) {
  std::vector<std::uint32_t> rows(truths.size());
  std::size_t count = 0;
  if (!truths.dictionary) {
    count = find_truths(truths.integers(), wanted, rows.data());
  } else if (truths.dictionary->size() > 0) {
    const std::int64_t* const values = truths.dictionary->integers().data();
    for (std::uint32_t row = 0; const std::uint32_t index : truths.values<std::uint32_t>()) {
      rows[count] = row++;
      count += (values[index] != 0) == wanted ? 1U : 0U;
    }
  }
  rows.resize(count);
  if (truths.has_nulls())
    std::erase_if(rows, [&](std::uint32_t row) { return truths.is_null(row); });
  return rows;
}

bool is_connective(const Expr& expr) { return expr.function == "and" || expr.function == "or"; }
bool is_choice(const Expr& expr) { return expr.function == "case" || expr.function == "coalesce"; }

std::vector<std::uint32_t> rows_without(RowNumbers rows, RowNumbers others) {
  std::vector<std::uint32_t> rest;
  rest.reserve(rows.size() - others.size());
  std::ranges::set_difference(rows, others, std::back_inserter(rest));
  return rest;
}

void renumber(RowFaults& faults, std::size_t first, RowNumbers rows) {
  for (RowFault& fault : std::span(faults).subspan(first)) fault.row = rows[fault.row];
}

}  // namespace

Evaluator::Evaluator(const Expr& expr) : expr_(&expr), columns_(expr.columns()) {
  if (expr.kind != Expr::Kind::call) return;
  // The kernel of `in` holds its items, which may be very many.
  const auto given =
      std::span(expr.arguments).first(expr.function == "in" ? 1 : expr.arguments.size());
  for (const Expr& argument : given) arguments_.emplace_back(argument);
  if (is_connective(expr) || is_choice(expr)) return;
  const Function& function = function_of(expr);
  kernel_ = function.kernel(expr);
  if (!function.sees_nulls && std::ranges::count(given, false, &Expr::is_constant) == 1)
    only_variable_ = std::ranges::find(given, false, &Expr::is_constant) - given.begin();
}

ColumnPtr Evaluator::apply_to_dictionary(std::vector<ColumnPtr> arguments) {
  ColumnPtr& variable = arguments[only_variable_.value()];
  const ColumnPtr indices = variable;
  // A parser must see each file's own cells, to check that one reading fits them all.
  if (!indices->dictionary || indices->dictionary->size() == 0 ||
      (expr_->function == "parse" && indices->parser != nullptr))
    return nullptr;
  if (dictionary_ != indices->dictionary) {
    variable = dictionary_ = indices->dictionary;
    results_for_dictionary_ = nullptr;
    RowFaults faults;
    try {
      ColumnPtr results = kernel_(arguments, faults);
      if (faults.empty() && !results->has_nulls()) results_for_dictionary_ = std::move(results);
    } catch (const BatchTooLarge&) {
      return nullptr;
    }
  }
  if (!results_for_dictionary_) return nullptr;
  const auto results = std::make_shared<Column>(results_for_dictionary_, indices->size());
  std::ranges::copy(indices->values<std::uint32_t>(), results->values<std::uint32_t>().begin());
  results->add_nulls_of(*indices);
  results->is_single = results_for_dictionary_->is_single;
  return results;
}

ColumnPtr Evaluator::evaluate(const Batch& batch, RowFaults& faults) {
  return expr_->is_constant() ? repeated(expr_->value, batch.rows) : compute(batch, faults);
}

ColumnPtr Evaluator::compute(const Batch& batch, RowFaults& faults) {
  if (expr_->is_column()) return batch.columns[expr_->column];
  if (expr_->is_constant()) return expr_->value;
  if (is_connective(*expr_)) return compute_connective(batch, faults);
  if (is_choice(*expr_)) return compute_choice(batch, faults);
  std::vector<ColumnPtr> arguments;
  arguments.reserve(arguments_.size());
  for (Evaluator& argument : arguments_) arguments.push_back(argument.compute(batch, faults));
  if (ColumnPtr results = only_variable_ ? apply_to_dictionary(arguments) : nullptr) return results;
  for (ColumnPtr& argument : arguments) argument = without_dictionary(argument);
  if (rows_of(arguments) < batch.rows) arguments[0] = repeated(arguments[0], batch.rows);
  RowFaults ignored;
  return kernel_(arguments, expr_->ignores_faults ? ignored : faults);
}

ColumnPtr Evaluator::compute_among(const Batch& batch, RowNumbers rows, RowFaults& faults) {
  if (rows.size() == batch.rows || expr_->is_constant())
    return without_dictionary(compute(batch, faults));
  const std::size_t before = faults.size();
  const ColumnPtr values = compute(batch.taken(rows, columns_), faults);
  renumber(faults, before, rows);
  return without_dictionary(values);
}

// One part that is false decides `and`, whatever is null.
ColumnPtr Evaluator::compute_connective(const Batch& batch, RowFaults& faults) {
  const std::int64_t deciding = expr_->function == "or" ? 1 : 0;
  const auto truths = std::make_shared<Column>(Physical::int64, batch.rows);
  std::ranges::fill(truths->values<std::int64_t>(), deciding);
  std::vector<std::uint8_t> is_unknown(batch.rows);
  Rows open = all_rows(batch.rows);
  for (auto part = arguments_.begin(); part != arguments_.end() && !open.empty(); ++part) {
    const ColumnPtr found = part->compute_among(batch, open, faults);
    std::size_t left = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
      const std::size_t at = found->size() == 1 ? 0 : i;
      if (found->is_null(at)) is_unknown[open[i]] = 1;
      open[left] = open[i];
      left += found->is_null(at) || found->integers()[at] != deciding ? 1U : 0U;
    }
    open.resize(left);
  }
  for (const std::uint32_t row : open) {
    truths->values<std::int64_t>()[row] = is_unknown[row] != 0 ? 0 : 1 - deciding;
    if (is_unknown[row] != 0) truths->set_null(row);
  }
  return truths;
}

ColumnPtr Evaluator::compute_choice(const Batch& batch, RowFaults& faults) {
  std::vector<ColumnPart> parts;
  Rows open = all_rows(batch.rows);
  const bool is_case = expr_->function == "case";
  for (auto part = arguments_.begin(); part != arguments_.end() && !open.empty(); ++part) {
    Rows rows = is_case && part + 1 != arguments_.end()
                    ? (part++)->select_among(batch, open, true, faults)
                    : open;
    if (rows.empty()) continue;
    ColumnPtr values = part->compute_among(batch, rows, faults);
    if (values->size() == batch.rows && rows.size() == batch.rows &&
        (is_case || !values->has_nulls()))
      return values;
    if (is_case) {
      open = rows_without(open, rows);
    } else {
      open.clear();
      for (std::size_t i = 0; i < rows.size(); ++i) {
        if (values->is_null(values->size() == 1 ? 0 : i)) open.push_back(rows[i]);
      }
      if (open.size() == rows.size()) continue;
    }
    parts.push_back({std::move(values), std::move(rows)});
  }
  const ColumnPtr all = merged(std::move(parts), expr_->spec.physical(), batch.rows);
  return expr_->spec.physical() == Physical::float64 && !all->is_single ? to_floats(all) : all;
}

Evaluator::Rows Evaluator::select_among(const Batch& batch, RowNumbers rows, bool wanted,
                                        RowFaults& faults) {
  if (rows.size() == batch.rows) return select(batch, wanted, faults);
  const std::size_t before = faults.size();
  Rows chosen = select(batch.taken(rows, columns_), wanted, faults);
  for (std::uint32_t& row : chosen) row = rows[row];
  renumber(faults, before, rows);
  return chosen;
}

Evaluator::Rows Evaluator::select(const Batch& batch, RowFaults& faults) {
  const std::size_t before = faults.size();
  try {
    return select(batch, true, faults);
  } catch (const BatchTooLarge&) {
    faults.resize(before);
  }
  const Rows all = all_rows(batch.rows);
  Rows chosen;
  for (const RowNumbers half :
       {RowNumbers(all).first(all.size() / 2), RowNumbers(all).subspan(all.size() / 2)}) {
    const std::size_t before_half = faults.size();
    for (const std::uint32_t row : select(batch.taken(half, columns_), faults))
      chosen.push_back(half[row]);
    renumber(faults, before_half, half);
  }
  return chosen;
}

Evaluator::Rows Evaluator::select(const Batch& batch, bool wanted, RowFaults& faults) {
  if (expr_->function == "is null" && expr_->arguments[0].is_column() &&
      !batch.columns[columns_[0]]->has_nulls())
    return wanted ? Rows() : all_rows(batch.rows);
  if (expr_->function == "not") return arguments_[0].select(batch, !wanted, faults);
  if (!is_connective(*expr_)) return rows_that_are(*evaluate(batch, faults), wanted);

  const bool needs_all = (expr_->function == "and") == wanted;
  Rows open = arguments_[0].select(batch, wanted, faults);
  if (!needs_all) open = rows_without(all_rows(batch.rows), open);
  for (auto part = arguments_.begin() + 1; part != arguments_.end() && !open.empty(); ++part) {
    Rows found = part->select_among(batch, open, wanted, faults);
    open = needs_all ? std::move(found) : rows_without(open, found);
  }
  return needs_all ? std::move(open) : rows_without(all_rows(batch.rows), open);
}

Expr folded(Expr call) {
  if (call.kind != Expr::Kind::call) return call;
  if (!std::ranges::all_of(call.arguments, &Expr::is_constant)) {
    if (!is_connective(call) && !is_choice(call) && call.function != "in")
      function_of(call).kernel(call);
    return call;
  }
  RowFaults faults;
  ColumnPtr value = Evaluator(call).evaluate({.rows = 1}, faults);
  if (!faults.empty()) return call;
  return constant(std::move(value), {.type = call.spec.type, .style = call.spec.style});
}

}  // namespace rankfold::detail
