#pragma once

#include "rankfold/output/delimited_sink.h"

namespace rankfold {

// Each appends one row, with a cell for every number and string in the fields.

template <class... Fields>
void append_tsv_line(Bytes& out, const Fields&... fields) {
  detail::TsvSink sink(out);
  detail::write_row(sink, fields...);
}

// Unless `raw`, a ' goes before text that a spreadsheet would take for a formula.
template <class... Fields>
void append_csv_line(Bytes& out, bool raw, const Fields&... fields) {
  detail::CsvSink sink(out, raw);
  detail::write_row(sink, fields...);
}

// One cell, for a row that is too long to hold.
using detail::append_csv_cell;

}  // namespace rankfold
