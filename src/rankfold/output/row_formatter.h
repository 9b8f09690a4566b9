#pragma once

#include <deque>

#include "rankfold/columns/column.h"
#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/output/public/text_writer.h"
#include "rankfold/output/row_syntax.h"

namespace rankfold::detail {

// Turns batches into rows of CSV, TSV or JSON Lines.
class RowFormatter : Immovable {
 public:
  RowFormatter(RowSyntax syntax, Schema schema);

  // With their line ends.
  void write(TextWriter& out, std::span<const ColumnPtr> columns, std::size_t rows);
  // A column with each row's bytes, without its line end.
  ColumnPtr lines_of(std::span<const ColumnPtr> columns, std::size_t rows);

 private:
  enum class CellStyle : std::uint8_t {
    as_it_is,
    delimited_text,
    printed,
    json_string,
    json_typed,
    json_value,
    json_native
  };

  struct Writing {
    CellStyle style;
    std::string before;
    std::optional<CellParser> parser = std::nullopt;
    ColumnPtr column = nullptr;  // of the current batch
  };

  CellStyle style_for(const ColumnSpec& spec) const;
  void take_columns(std::span<const ColumnPtr> columns);
  void append_row(Bytes& out, std::size_t row) const;

  RowSyntax syntax_;
  Schema schema_;
  bool has_braces_;
  std::vector<Writing> writings_;
};

}  // namespace rankfold::detail
