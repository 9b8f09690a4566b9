#pragma once

#include "rankfold/formats/public/row.h"
#include "rankfold/formats/table/cell_reader.h"

namespace rankfold::detail {

// What the tables' steps, but no job, may do with a Row.
struct RowParts {
  static Row make(Row::Cells cells, std::span<const CellType> types,
                  std::span<const std::size_t> columns, CellReader& reader) {
    Row row;
    row.cells_ = cells;
    row.types_ = types;
    row.columns_ = columns;
    row.delimited_ = true;
    row.reader_ = &reader;
    return row;
  }

  // The same row with these cells as its fields.
  static Row with_fields(Row row, Row::Cells cells, std::span<const CellType> types,
                         std::span<const std::size_t> columns) {
    row.cells_ = cells;
    row.types_ = types;
    row.columns_ = columns;
    return row;
  }

  // 0 if the table has not shown it yet.
  static char decimal_mark(const Row& row, std::size_t field) {
    const bool is_typed =
        !row.types_.empty() && row.types_[row.columns_[field]] >= CellType::integer;
    return is_typed ? '.' : row.reader_->decimal_mark();
  }
};

}  // namespace rankfold::detail
