// A vectorized interpreter: each function runs over a whole column. Conditions narrow a selection
// vector, and a function of a dictionary column runs once for each entry.

#include "rankfold/expression/evaluator.h"

#include <algorithm>

namespace rankfold::detail {
namespace {

std::vector<std::uint32_t> rows_that_are(const Column& truths, bool wanted) {
  std::vector<std::uint32_t> rows(truths.size());
  std::size_t count = 0;
  const auto choose = [&](auto truth_at) {
    for (std::uint32_t row = 0; row < truths.size(); ++row) {
      rows[count] = row;
      count += (truth_at(row) != 0) == wanted ? 1U : 0U;
    }
  };
  if (!truths.dictionary) {
    choose([values = truths.integers().data()](std::uint32_t row) { return values[row]; });
  } else if (truths.dictionary->size() > 0) {
    choose([values = truths.dictionary->integers().data(),
            indices = truths.values<std::uint32_t>().data()](std::uint32_t row) {
      return values[indices[row]];
    });
  }
  rows.resize(count);
  if (truths.has_nulls())
    std::erase_if(rows, [&](std::uint32_t row) { return truths.is_null(row); });
  return rows;
}

bool is_connective(const Expr& expr) {
  return expr.function == "and" || expr.function == "or" || expr.function == "not";
}

}  // namespace

Evaluator::Evaluator(const Expr& expr) : expr_(&expr), columns_(expr.columns()) {
  if (expr.kind != Expr::Kind::call) return;
  // The kernel of `in` holds its items, which may be very many.
  const std::size_t count = expr.function == "in" ? 1 : expr.arguments.size();
  for (const Expr& argument : std::span(expr.arguments).first(count))
    arguments_.emplace_back(argument);
  if (is_connective(expr)) return;
  kernel_ = kernel_for(expr);
  takes_dictionary_ = expr.function != "is null" && expr.function != "coalesce" &&
                      std::ranges::all_of(std::span(expr.arguments).subspan(1), &Expr::is_constant);
}

ColumnPtr Evaluator::apply_to_dictionary(std::vector<ColumnPtr> arguments) {
  const ColumnPtr indices = arguments[0];
  if (dictionary_ != indices->dictionary) {
    arguments[0] = dictionary_ = indices->dictionary;
    RowFaults faults;
    results_for_dictionary_ = kernel_(arguments, faults);
    if (!faults.empty() || results_for_dictionary_->has_nulls()) results_for_dictionary_ = nullptr;
  }
  if (!results_for_dictionary_) return nullptr;
  const auto results = std::make_shared<Column>(results_for_dictionary_, indices->size());
  std::ranges::copy(indices->values<std::uint32_t>(), results->values<std::uint32_t>().begin());
  results->add_nulls_of(*indices);
  results->is_single = results_for_dictionary_->is_single;
  return results;
}

ColumnPtr Evaluator::evaluate(const Batch& batch, RowFaults& faults) {
  if (expr_->is_column()) return batch.columns[expr_->column];
  if (expr_->is_constant()) return expr_->value;
  std::vector<ColumnPtr> arguments;
  arguments.reserve(arguments_.size());
  for (Evaluator& argument : arguments_) arguments.push_back(argument.evaluate(batch, faults));
  // A parser must see each file's own cells, to check that one reading fits them all.
  if (takes_dictionary_ && arguments[0]->dictionary &&
      (expr_->function != "parse" || arguments[0]->parser == nullptr)) {
    if (ColumnPtr results = apply_to_dictionary(arguments)) return results;
  }
  for (ColumnPtr& argument : arguments) argument = without_dictionary(argument);
  return kernel_(arguments, faults);
}

std::vector<std::uint32_t> Evaluator::select_among(const Batch& batch, RowNumbers rows, bool wanted,
                                                   RowFaults& faults) {
  if (rows.size() == batch.rows) return select(batch, wanted, faults);
  const std::size_t before = faults.size();
  std::vector<std::uint32_t> chosen = select(batch.taken(rows, columns_), wanted, faults);
  for (std::uint32_t& row : chosen) row = rows[row];
  for (RowFault& fault : std::span(faults).subspan(before)) fault.row = rows[fault.row];
  return chosen;
}

std::vector<std::uint32_t> Evaluator::select(const Batch& batch, bool wanted, RowFaults& faults) {
  if (expr_->function == "is null" && expr_->arguments[0].is_column() &&
      !batch.columns[columns_[0]]->has_nulls())
    return wanted ? std::vector<std::uint32_t>() : all_rows(batch.rows);
  if (!is_connective(*expr_)) return rows_that_are(*evaluate(batch, faults), wanted);
  if (expr_->function == "not") return arguments_[0].select(batch, !wanted, faults);

  const bool needs_all = (expr_->function == "and") == wanted;
  const std::vector<std::uint32_t> all = all_rows(batch.rows);
  std::vector<std::uint32_t> open = all;
  const auto without = [](RowNumbers rows, RowNumbers others) {
    std::vector<std::uint32_t> rest;
    std::ranges::set_difference(rows, others, std::back_inserter(rest));
    return rest;
  };
  for (auto part = arguments_.begin(); part != arguments_.end() && !open.empty(); ++part) {
    std::vector<std::uint32_t> found = part->select_among(batch, open, wanted, faults);
    open = needs_all ? std::move(found) : without(open, found);
  }
  return needs_all ? open : without(all, open);
}

}  // namespace rankfold::detail
