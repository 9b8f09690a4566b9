#pragma once

// Values of JSON Lines.

#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/columns/text/json_text.h"

namespace rankfold::detail {

// Throws an Error that names the output, for a format that holds nothing else.
void check_is_utf8(std::string_view text, std::string_view format, const std::string& output);

// A string, which is checked so.
[[gnu::always_inline]] inline void append_checked_string(Bytes& out, std::string_view text,
                                                         const std::string& output) {
  const auto is_special = [](SixteenBytes c) {
    return (c == '"') | (c == '\\') | (c < ' ') | (c > 127);
  };
  char* const to = out.room(text.size() + 2);
  if (!copy_unless_any(to + 1, text, is_special)) {
    check_is_utf8(text, "JSON", output);
    return append_json_string(out, text);
  }
  to[0] = to[text.size() + 1] = '"';
  out.end_at(to + text.size() + 2);
}

// A cell of a text file as the number or the boolean that it is, as null if it is a mark such as
// NA, and else as a string.
void append_typed_cell(Bytes& out, std::string_view cell, const CellParser& parser,
                       const std::string& output);

// A value that may have been pretty-printed.
void append_on_one_line(Bytes& out, std::string_view json);

}  // namespace rankfold::detail
