#pragma once

// Runs a query: binds it, and starts again wherever a guess at a type turns out to be wrong.

#include "rankfold/table/operators/operator.h"
#include "rankfold/table/plan/binder.h"

namespace rankfold::detail {

// All are collective.
void write_query(Engine& engine, std::shared_ptr<const Query> query, Output& output,
                 std::optional<Columns> columns = std::nullopt);

void run_query(Engine& engine, std::shared_ptr<const Query> query);  // and drop its rows

// `use` runs the rows as a stage, and is called again whenever a type was guessed wrongly. The
// plan's `result` and `schema` describe them.
using UseRows = FunctionRef<void(PlanContext&, OperatorPtr)>;
void use_typed_rows(Engine& engine, const Query& query, UseRows use);

std::string explain_query(Engine& engine, const Query& query, Output& output);

// Its stages have been run, and `read` is a pass over this rank's rows.
struct QueryRows {
  Source<Row>::Read read;
  std::function<void()> conclude;
};
QueryRows open_rows(Engine& engine, std::shared_ptr<const Query> query,
                    const std::vector<Field>& fields, bool keep_empty);

}  // namespace rankfold::detail
