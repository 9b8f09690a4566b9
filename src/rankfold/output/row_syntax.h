#pragma once

// The one place that chooses an output's format and header.

#include "rankfold/formats/csv/delimited_layout.h"
#include "rankfold/formats/table/table_request.h"
#include "rankfold/output/output.h"
#include "rankfold/output/public/columns.h"

namespace rankfold::detail {

// How a table was stored, so that it can be written in the same way.
struct StoredAs {
  std::optional<TableKind> kind = std::nullopt;  // none if it was computed
  Dialect dialect = {};
  std::string line_end = "\n";
  std::string header = {};  // as it was read
  bool has_names = false;
  bool is_unusual = false;    // delimited, but in a way that cannot be written
  bool has_own_rows = false;  // its rows are still those that were read, with all their columns

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& kind& dialect& line_end& header& has_names& is_unusual& has_own_rows;
  }
};

struct RowSyntax {
  RowFormat format = RowFormat::tsv;
  Dialect dialect = {'\t', false};
  std::string line_end = "\n";
  bool is_raw = false;         // without marks against formulas
  bool keeps_lines = false;    // a row is one cell, which is its line as it was read
  bool keeps_dialect = false;  // so cells can stay as they were written
  bool has_header = false;
  std::optional<std::string> header_as_read = std::nullopt;
  std::string output = {};  // for messages

  bool is_typed() const { return format == RowFormat::parquet || format == RowFormat::batches; }
  bool is_delimited() const { return format == RowFormat::tsv || format == RowFormat::csv; }
};

// The format that the output asks for, or else the one that the rows were stored in. Throws a
// UsageError for an output that cannot hold rows.
RowSyntax choose_syntax(const Output& output, const StoredAs& stored);

// The same for a job that names its result's columns itself.
RowSyntax choose_syntax(const Output& output, const Columns& columns);

// The bytes before the first row. A CSV header that an earlier write gave is not repeated.
std::string header_for(Output& output, const RowSyntax& syntax,
                       const std::vector<std::string>& names);

}  // namespace rankfold::detail
