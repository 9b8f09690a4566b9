#pragma once

// The wanted fields of each row, from delimited text, JSON, a log or Parquet.

#include <functional>
#include <map>
#include <set>

#include "rankfold/formats/format.h"
#include "rankfold/formats/public/row.h"
#include "rankfold/formats/table/cell_reader.h"

namespace rankfold::detail {

class JsonRecord;

using VisitFields = FunctionRef<void(const Row&)>;

struct TableFindings {
  std::uint64_t empty_rows = 0;
  std::uint64_t empty_cells = 0;
  std::uint64_t comments = 0;
  std::uint64_t repeated_headers = 0;
  std::uint64_t json_records = 0;
  std::vector<std::uint64_t> records_with;  // for each field
  std::set<std::string> json_names;         // from the first records
  std::set<std::string> notes;
  std::map<std::string, SpellingsSeen> spellings;  // by shared table

  friend TableFindings operator+(TableFindings a, const TableFindings& b);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {  // as checkpoints hold it
    archive& empty_rows& empty_cells& comments& repeated_headers& json_records& records_with&
        json_names& notes& spellings;
  }
};

enum class Shape { table, edges, adjacency, vertices };

// What a reader knows of a piece, before its first row.
struct PieceOfTable {
  enum class Kind { delimited, json, log, parquet };
  Kind kind;
  Piece& piece;
  const Layout& layout;
  const JsonRecord* record = nullptr;  // holds each row of JSON in turn
};

// What the formats of one reader share.
struct TableRequest {
  TableFormat format;
  std::vector<Field> fields;
  Shape shape = Shape::table;
  bool keep_empty = false;      // else a row with an empty or missing field is counted and skipped
  bool numbers_lines = false;   // the line of every row will be asked for
  bool joins_strings = false;   // of a JSON array in the first field
  bool merges_repeats = false;  // of the only field, in any order
  std::function<void(const PieceOfTable&)> on_piece = [](const PieceOfTable&) {};
  TableFindings found = {};
};

// The fields that must all have their usual names for any to be taken by it: not an edge's weight.
inline std::span<const Field> fields_with_usual_names(std::span<const Field> fields, Shape shape) {
  return shape == Shape::edges ? fields.first(2) : fields;
}

bool looks_like_json(const Piece& piece);
std::unique_ptr<Format<VisitFields>> json_format(TableRequest& request);
std::unique_ptr<Format<VisitFields>> access_log_format(TableRequest& request);
std::unique_ptr<Format<VisitFields>> delimited_format(TableRequest& request);

class TableReader final : public FormatList<VisitFields> {
 public:
  explicit TableReader(TableRequest given);

  void settle(Piece& piece, Layout& layout) const override;
  Evidence weigh(Piece& piece, const Layout& layout, RowState state) const override;
  static bool is_parquet(const Layout& layout) { return layout.table_format == 0; }
  bool is_delimited(const Layout& layout) const { return layout.table_format == delimited_; }

  TableRequest request;

 private:
  int delimited_ = -1;  // its place in the list
};

}  // namespace rankfold::detail
