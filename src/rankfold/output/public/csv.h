#pragma once

#include <string_view>

#include "rankfold/base/public/bytes.h"

namespace rankfold {

inline constexpr std::string_view csv_line_end = "\r\n";

// As RFC 4180 has it. Unless `raw`, a ' goes before text that a spreadsheet would run.
void append_csv_cell(Bytes& out, std::string_view text, bool raw);

template <class Cells>
void append_csv_row(Bytes& out, const Cells& cells, bool raw) {
  const std::size_t start = out.size();
  for (bool first = true; const auto& cell : cells) {
    if (!std::exchange(first, false)) out.push_back(',');
    append_csv_cell(out, cell, raw);
  }
  if (out.size() == start) out.append("\"\"");  // or readers would skip it as a blank line
  out.append(csv_line_end);
}

}  // namespace rankfold
