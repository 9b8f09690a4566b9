#pragma once

// Cells of CSV and TSV.

#include "rankfold/base/public/bytes.h"
#include "rankfold/formats/csv/delimited_layout.h"

namespace rankfold::detail {

// Readers would skip it as a blank line if it had no quotes.
inline constexpr std::string_view lone_empty_cell = "\"\"";

inline void append_tsv_cell(Bytes& out, std::string_view cell) {
  char* to = out.room(2 * cell.size());
  for (const char c : cell) {
    if (c == '\t' || c == '\n' || c == '\r') [[unlikely]] {
      *to++ = '\\';
      *to++ = "tn..r"[c - '\t'];
    } else {
      *to++ = c;
    }
  }
  out.end_at(to);
}

// As RFC 4180 has it. Unless `raw`, a ' goes before text that a spreadsheet would run.
void append_csv_cell(Bytes& out, std::string_view text, bool raw, bool quoted = false);

// One of those two, as the dialect needs.
void append_delimited_cell(Bytes& out, std::string_view text, Dialect dialect, bool raw);

// Whether a cell in these whole lines seems to start with such a '.
bool has_formula_mark(std::string_view lines);

}  // namespace rankfold::detail
