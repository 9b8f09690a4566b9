#pragma once

// The wanted fields of each row, from delimited text, JSON Lines or an access log.

#include <set>

#include "rankfold/formats/public/time.h"
#include "rankfold/formats/table/table_layout.h"

namespace rankfold {

class CellReader;

// Valid during one call of a mapper. Fields are numbered as they were asked for, from 0.
class Row {
 public:
  std::string_view text(std::size_t field) const { return cells_[columns_[field]]; }
  // Both throw a BadRecord for a cell of another kind.
  Number number(std::size_t field) const;
  Time time(std::size_t field) const;

  // All cells of a delimited row; else the line.
  Cells all() const { return delimited_ ? cells_ : Cells(&raw_, 1); }
  std::string_view raw() const { return raw_; }
  bool found_by_name() const { return by_name_; }  // the fields, in a header

 private:
  friend class TableReader;
  Cells cells_;
  const std::size_t* columns_ = nullptr;
  std::string_view raw_;
  bool delimited_ = false;
  bool by_name_ = false;
  CellReader* reader_ = nullptr;
};

// Reads one rank's pieces.
class TableReader {
 public:
  using Visit = FunctionRef<void(const Row&)>;

  // Unless `keep_empty`, a row with an empty field is counted and skipped.
  TableReader(TableFormat format, std::vector<Field> fields, bool keep_empty);

  RowSummary summarize(Piece& piece) const;
  void read(Piece& piece, RowState state, Visit visit);

  const std::vector<Field>& fields() const { return fields_; }

  struct Findings {
    std::uint64_t empty_rows = 0;
    std::uint64_t empty_cells = 0;
    std::uint64_t json_records = 0;
    std::vector<std::uint64_t> records_with;  // for each field
    std::set<std::string> json_names;         // from the first records
    std::set<std::string> notes;
  };
  Findings found;

 private:
  TableFormat::Kind kind_of(const Piece& piece) const;
  void read_cells(Piece& piece, RowState state, Visit visit);
  void read_json(Piece& piece, RowState state, Visit visit);
  void read_access_log(Piece& piece, RowState state, Visit visit);
  // `parse` fills the cells from a line.
  template <class Parse>
  void read_line_rows(Piece& piece, RowState state, const TableFormat& format, Cells cells,
                      const std::vector<std::size_t>& columns, Parse parse, Visit visit);
  void give(Piece& piece, const Row& row, Visit visit);

  TableFormat format_;
  std::vector<Field> fields_;
  bool keep_empty_;
};

}  // namespace rankfold
