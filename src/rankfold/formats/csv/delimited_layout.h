#pragma once

#include "rankfold/formats/layout.h"

namespace rankfold::detail {

struct Dialect {
  static constexpr char spaces = ' ';  // any run of spaces and tabs; quotes end with their line
  static constexpr char none = '\n';   // a single column
  char separator = ',';
  bool quoting = true;
  bool backslashes = false;  // they escape quotes

  bool operator==(const Dialect&) const = default;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& separator& quoting& backslashes;
  }
};

// Which lines among the rows are comments. Marked ones start with "# " or "% ".
enum class Comments : std::uint8_t { none, marked, with_any_hash, marked_and_unsure_of_hash };

// The section of a Layout for CSV, TSV and logs that are split at spaces.
struct DelimitedLayout {
  static constexpr std::string_view section = "delimited";

  Dialect dialect;
  Comments comments = Comments::none;
  std::string preamble;     // all above the first row
  std::string header_line;  // skipped wherever it comes again
  std::string rule_line;    // of dashes below the header, which may give the columns' widths

  std::size_t usual_cells = 0;  // if the first rows all have so many
  std::size_t fewest_cells = 0;
  std::size_t most_cells = SIZE_MAX;  // not counting empty ones at the end
  std::string advice;                 // for a row that has another number

  std::size_t message_column = Layout::no_column;  // of a log; it takes the rest of the line
  std::size_t clock_column = Layout::no_column;    // tells a log's entries from other lines
  bool is_extended_log = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& dialect& comments& preamble& header_line& rule_line;
    archive& usual_cells& fewest_cells& most_cells& advice;
    archive& message_column& clock_column& is_extended_log;
  }
};

}  // namespace rankfold::detail
