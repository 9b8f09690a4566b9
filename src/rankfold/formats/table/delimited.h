#pragma once

// Rows of cells: CSV as in RFC 4180, or text that is split at tabs or blanks without quoting.

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/formats/format.h"

namespace rankfold::detail {

struct Dialect {
  static constexpr char blanks = ' ';  // any run of spaces and tabs
  static constexpr char none = '\n';   // a single column
  char separator = ',';
  bool quoting = true;
};

// Cells have lost their padding and their quotes.
using Cells = std::span<const std::string_view>;
using VisitRow = FunctionRef<void(Cells cells, std::string_view raw)>;

inline std::size_t without_empty_tail(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  return cells.size();
}

// In both, rows start at the offset `data_start`, below any titles and header.
RowSummary summarize_rows(Piece& piece, Dialect dialect, std::uint64_t data_start);
// Gives each row that the piece owns. A BadRecord from `visit` rejects the row.
void read_delimited(Piece& piece, Dialect dialect, std::uint64_t data_start, RowState state,
                    VisitRow visit);

// How many rows at the top of a file decide its layout.
inline constexpr std::size_t rows_inspected = 200;

struct HeadRow {
  std::vector<std::string> cells;
  std::string_view raw;
  std::uint64_t end;  // the offset after it

  std::size_t filled() const;  // cells that are not empty
  // An exact name wins over one in another letter case.
  std::optional<std::size_t> column_named(const std::string& name) const;
};

// Up to `most` rows with some content, from the offset `start` in the piece's head.
std::vector<HeadRow> head_rows(const Piece& piece, Dialect dialect, std::uint64_t start,
                               std::size_t most);

// Whether tab-separated rows quote their text, as R and spreadsheets may: the first row's cells are
// all in quotes, and no cell below opens a quote without closing it.
bool quotes_its_text(const std::vector<HeadRow>& rows);

// Reads Excel's `sep=;` line, and moves `start` past it. 0 if there is none.
char declared_separator(const Piece& piece, std::uint64_t& start);

}  // namespace rankfold::detail
