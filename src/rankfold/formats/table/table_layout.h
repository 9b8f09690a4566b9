#pragma once

// Finds a table's header below any titles, and the columns that hold the wanted fields.

#include <optional>
#include <string>
#include <vector>

#include "rankfold/formats/public/table_format.h"
#include "rankfold/formats/table/delimited.h"

namespace rankfold::detail {

struct TableLayout {
  Dialect dialect;
  std::uint64_t data_start = 0;
  std::vector<std::size_t> columns;  // one for each field
  bool by_name = false;
  std::size_t fewest_cells = 0;
  std::size_t most_cells = SIZE_MAX;  // not counting empty ones at the end
  std::vector<std::string> notes;     // for the summary
};

// Throws an Error that names an option where the file leaves a doubt.
TableLayout inspect_table(const Piece& piece, const TableFormat& format,
                          const std::vector<Field>& fields);

}  // namespace rankfold::detail
