#pragma once

#include "rankfold/formats/parquet/schema.h"

namespace rankfold::detail {

// One field's cells in a row group, a batch at a time. A null is a view of nothing.
class ParquetColumn : Immovable {
 public:
  static std::unique_ptr<ParquetColumn> open(ParquetFile& file, const ParquetFile::Group& group,
                                             const ColumnSource& source);
  virtual ~ParquetColumn() = default;

  // At least one cell, from this row of the group on. Rows must not descend.
  std::span<const std::string_view> from(std::uint64_t row) {
    while (row >= first_ + cells_.size()) {
      first_ += cells_.size();
      fill();
      if (cells_.empty()) throw ArrowFailure("a column has too few values");
    }
    return std::span(cells_).subspan(row - first_);
  }

 protected:
  static constexpr std::size_t most_cells = 2048;
  virtual void fill() = 0;  // replaces the cells by the next ones

  std::uint64_t first_ = 0;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold::detail
