#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rankfold::detail {

struct Dialect {
  static constexpr char blanks = ' ';  // any run of spaces and tabs; quotes end with their line
  static constexpr char none = '\n';   // a single column
  char separator = ',';
  bool quoting = true;
  bool backslashes = false;  // they escape quotes

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& separator& quoting& backslashes;
  }
};

// Which lines among the rows are comments. Marked ones start with "# " or "% ".
enum class Comments : std::uint8_t { none, marked, with_any_hash, marked_and_unsure_of_hash };

// A set of ways to read a number or a time: a bit for each DecimalMark or DateOrder.
using Readings = std::uint8_t;
inline constexpr Readings any_mark = 3;
inline constexpr Readings any_order = 7;

// The different sets that a stretch's cells allow, in the order of their first appearance.
struct Evidence {
  std::vector<Readings> marks;
  std::vector<Readings> orders;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& marks& orders;
  }
};

// How a table writes its numbers and times.
struct Spelling {
  Readings marks = any_mark;
  Readings orders = any_order;
  Readings marks_of_other_columns = any_mark;
  bool point_is_usual = true;
  bool doubts_marks = false;  // its first rows leave a doubt, so all must be weighed
  bool doubts_orders = false;

  bool in_doubt() const { return doubts_marks || doubts_orders; }
  // A cell that contradicts those before it is a bad record, and no evidence.
  void narrow(const Evidence& evidence) {
    const auto fold = [](Readings& left, const std::vector<Readings>& sets) {
      for (const Readings set : sets) left &= (left & set) != 0 ? set : left;
    };
    fold(marks, evidence.marks);
    fold(orders, evidence.orders);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& marks& orders& marks_of_other_columns& point_is_usual& doubts_marks& doubts_orders;
  }
};

// All that is decided once for a file or a directory of parts. Its shards are told.
struct Layout {
  static constexpr std::size_t no_column = SIZE_MAX;

  std::string name;        // of its first file
  bool is_shared = false;  // by several shards
  bool has_parts = false;
  std::uint8_t format = 0;  // places in the lists of formats
  std::uint8_t table_format = 0;
  std::vector<std::string> notes;  // for the summary
  Spelling spelling;

  // Of delimited rows.
  Dialect dialect;
  Comments comments = Comments::none;
  std::string preamble;     // all above the first row
  std::string header_line;  // passed over wherever it comes again
  std::vector<std::string> names;
  std::vector<std::size_t> columns;                         // one for each field
  std::vector<std::pair<std::size_t, std::size_t>> joined;  // a date's column, and its clock's
  bool by_name = false;
  std::size_t usual_cells = 0;  // if the first rows all have so many
  std::size_t fewest_cells = 0;
  std::size_t most_cells = SIZE_MAX;  // not counting empty ones at the end
  std::string advice;                 // for a row that has another number

  // Of logs.
  std::size_t message_column = no_column;  // takes the rest of the line
  std::size_t clock_column = no_column;    // tells an entry from other lines
  bool is_extended_log = false;

  // Of JSON: the depth at which records lie, unless each is a line.
  int json_depth = -1;

  // Of graphs.
  bool both_ways = false;
  bool has_numeric_names = false;  // then NA and its kin are none
  bool name_ends_in_colon = false;
  char between_targets = 0;  // where one cell lists them all

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& name& is_shared& has_parts& format& table_format& notes& spelling;
    archive& dialect& comments& preamble& header_line& names& columns& joined& by_name;
    archive& usual_cells& fewest_cells& most_cells& advice;
    archive& message_column& clock_column& is_extended_log& json_depth;
    archive& both_ways& has_numeric_names& name_ends_in_colon& between_targets;
  }
};

}  // namespace rankfold::detail
