#pragma once

// A dataset's rows, which come a cell at a time, to the writers of batches.

#include "rankfold/output/row_syntax.h"
#include "rankfold/output/sink.h"

namespace rankfold::detail {

class Observer;

// How one write of a dataset goes.
struct RowPlan {
  RowSyntax syntax;
  std::vector<std::string> names;
  std::string header;  // the bytes before the first row
  bool spreads_lists;  // else a container is one cell, a JSON array
};

// For pairs of so many cells. `tsv_header` is a job's own, and gives the names if `columns` has
// none.
RowPlan plan_rows(Output& output, Columns columns, std::string_view tsv_header,
                  std::size_t key_cells, std::size_t value_cells);

// A sink whose rows have a cell for each name.
class NamedSink : public Sink {
 public:
  static constexpr bool names_columns = true;
};

using ScanCells = FunctionRef<void(Observer&, NamedSink&)>;  // gives it this rank's rows

// Collective. For Parquet, a first pass finds the columns' types, since a Cell carries its own.
// Without any rows they are those that `give_example` shows.
void write_cells(Engine& engine, Output& output, const RowPlan& plan, ScanCells scan,
                 FunctionRef<void(NamedSink&)> give_example);

}  // namespace rankfold::detail
