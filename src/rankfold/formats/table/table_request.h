#pragma once

// What a table's reader is asked for, and what it finds on the way.
//
// A slot is one column that the reader gives. The fields that a job names come first, and each file
// resolves those for itself. The columns of the whole row follow.

#include <functional>
#include <map>
#include <set>

#include "rankfold/columns/column.h"
#include "rankfold/columns/text/cell_parser.h"
#include "rankfold/formats/layout.h"
#include "rankfold/formats/public/table_format.h"

namespace rankfold::detail {

class SourceBatch;

enum class Shape { table, edges, adjacency, vertices };
enum class TableKind : std::uint8_t { delimited, json, log, parquet, wet };

struct TableFindings {
  std::uint64_t empty_rows = 0;
  std::uint64_t empty_cells = 0;
  std::uint64_t comments = 0;
  std::uint64_t repeated_headers = 0;
  std::uint64_t json_records = 0;
  // Three counts for each field, in three runs: the records that have it, those that have it
  // exactly as named, and those that have it in another letter case. The last two count only where
  // both were looked for.
  std::vector<std::uint64_t> records_with;
  std::set<std::string> json_names;  // from the first records
  std::set<std::string> notes;
  // The key is a table's name, a line feed and a slot.
  std::map<std::string, CandidatesSeen> candidates;

  friend TableFindings operator+(TableFindings a, const TableFindings& b);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {  // as checkpoints hold it
    archive& empty_rows& empty_cells& comments& repeated_headers& json_records& records_with&
        json_names& notes& candidates;
  }
};

// The columns that every file must have, in any order.
struct WholeRows {
  TableKind kind = TableKind::delimited;
  std::vector<std::string> names = {};
  bool has_names = false;  // else they are only counted
  std::string first_file = {};
};

struct SlotUse {
  bool is_read = true;
  bool needs_marks = false;   // its decimal mark is sampled before the pass
  bool needs_orders = false;  // and so is the order of its dates
  bool is_exact = false;      // no name in another letter case may stand in for its own
  bool has_sizes = false;
};

// What the formats of one reader share.
struct TableRequest {
  TableFormat format;
  std::vector<Field> fields;
  Shape shape = Shape::table;
  bool keep_empty = false;      // else a Row with an empty or missing field is counted and skipped
  bool numbers_lines = false;   // the line of every row will be asked for
  bool joins_strings = false;   // of a list in the first field
  bool merges_repeats = false;  // of the only field, in any order
  std::vector<std::string> roots = {};  // see folders_of()

  std::optional<WholeRows> whole_rows = std::nullopt;
  std::vector<SlotUse> uses = {};             // by default, as the fields say
  std::vector<std::string> folder_keys = {};  // of all files, so null where one lacks the folder
  bool lacking_is_null = false;               // a column that a Parquet file does not have
  bool only_counts_rows = false;              // then no bad cell would expose a header read as data
  bool awaits_fields = false;     // which may yet show that a doubtful first row is a header
  bool has_chosen_shape = false;  // by --format

  // Before a shard's first rows. False passes over them all.
  std::function<bool(SourceBatch&)> wants_shard = [](SourceBatch&) { return true; };
  // Whether rows are wanted whose values in a slot lie between the two of `bounds`.
  std::vector<std::pair<std::size_t, std::function<bool(const Column& bounds, const ColumnSpec&)>>>
      wants_range = {};

  TableFindings found = {};

  std::size_t slots() const { return fields.size() + (whole_rows ? whole_rows->names.size() : 0); }

  bool is_folder_key(const std::string& file, const std::string& name) const;

  // After a shard. If that was the whole table, throws unless one decimal mark and date order fit
  // all its cells.
  void note_candidates(const Layout& layout, std::size_t slot, const CellParser& parser);
};

// The fields that must all have their usual names for any to be taken by it: not an edge's weight.
inline std::span<const Field> fields_with_usual_names(std::span<const Field> fields, Shape shape) {
  return shape == Shape::edges ? fields.first(2) : fields;
}

}  // namespace rankfold::detail
