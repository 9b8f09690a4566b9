#pragma once

#include "rankfold/base/public/error.h"
#include "rankfold/columns/text/type_inference.h"
#include "rankfold/expression/binder.h"
#include "rankfold/expression/evaluator.h"
#include "support/columns.h"

namespace rankfold::detail {

// One batch of cells, as from a text file.
class SampleTable final : public Scope {
 public:
  explicit SampleTable(const std::vector<std::pair<std::string, CellTexts>>& columns) {
    for (const auto& [name, cells] : columns) {
      ColumnSpec& spec = schema_.emplace_back(
          ColumnSpec{.name = name, .storage = Storage::text, .locale = {.marks = point_only}});
      CellCounts counts;
      counts.add(*batch_.columns.emplace_back(column_with(cells)), Storage::text,
                 CellParser(spec.locale), Family::none);
      counts.describe(spec);
      batch_.rows = cells.size();
    }
  }

  std::vector<std::uint32_t> rows_where(const std::string& condition) {
    faults.clear();
    const Expr bound =
        ExpressionBinder(*this, Grammar::condition).bind_condition(parse_condition(condition));
    return Evaluator(bound).select(batch_, faults);
  }

  void evaluate(const ParsedExpression& expression) {
    const Expr bound = ExpressionBinder(*this, Grammar::sql).bind(expression);
    try {
      to_text(Evaluator(bound).evaluate(batch_, faults), bound.spec);
    } catch (const BatchTooLarge&) {
      return;
    }
  }

  Expr field(const std::string& name) override {
    const auto found = std::ranges::find(schema_, name, &ColumnSpec::name);
    if (found == schema_.end()) throw UsageError("there is no column " + excerpt(name));
    return column_expr(static_cast<ColumnId>(found - schema_.begin()), *found);
  }
  Family family_of(const Expr& field) override { return field.spec.type.family(); }
  bool has_quoted_numbers(const Expr& /*field*/) override { return false; }
  Family likely_family(const Expr& field) override { return family_of(field); }
  ColumnSpec typed(const Expr& field) override { return field.spec; }
  std::optional<bool> has_only_integers(const Expr& /*numbers*/) override { return false; }
  Expr values_of(const Expr& field, Family family, Strictness strictness,
                 const std::string& in_zone) override {
    return parsed(field, family, strictness, in_zone);
  }
  Expr with_nulls(const Expr& field) override {
    return family_of(field) == Family::text || field.spec.storage == Storage::native
               ? field
               : call("null_if_missing", {field}, field.spec);
  }

  RowFaults faults;

 private:
  Schema schema_;
  Batch batch_;
};

inline SampleTable sample_table() {
  return SampleTable({{"n", {"10", "9", "NA", "9.50", ""}},
                      {"m", {"9", "9.0", "1", "100", "2"}},
                      {"land", {"NA", "NO", "", "no", "N_"}},
                      {"day", {"30.04.2024", "01.05.2024", "", "13.03.2025", "14.01.2023"}},
                      {"chr", {"1", "X", "22", "3", "Y"}}});
}

}  // namespace rankfold::detail
