#pragma once

// Rows of cells: CSV as in RFC 4180 or with backslashes, or text that is split at tabs or spaces.

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/formats/csv/delimited_layout.h"
#include "rankfold/formats/format.h"

namespace rankfold::detail {

// Cells have lost their padding, their quotes, and in CSV the mark that keeps text from being a
// formula.
using Cells = std::span<const std::string_view>;
using VisitRow = FunctionRef<void(Cells cells, std::string_view raw)>;

inline std::size_t without_empty_tail(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  return cells.size();
}

// In both, rows start at the offset `data_start`, below any titles and header.
RowSummary summarize_rows(ShardReader& shard, Dialect dialect, std::uint64_t data_start,
                          bool counts_lines);
// Takes the plain rows at the start of some text in a quicker way, and returns their length.
using Shortcut = FunctionRef<std::size_t(std::string_view)>;
// Gives each row that the shard owns, and that no shortcut takes. A BadRecord from `visit` rejects
// the row.
void read_delimited(ShardReader& shard, Dialect dialect, std::uint64_t data_start, RowState state,
                    VisitRow visit, std::optional<Shortcut> shortcut = std::nullopt,
                    std::size_t least_view = 0);

// The length of the whole rows in `text`, which starts at one.
std::size_t through_last_row(std::string_view text, Dialect dialect);

// The cell for a text whose quotes, if it has any, are around all of it and doubled within. It lies
// in the text, or else it has been appended to `unquoted` and this returns false.
bool find_cell_in(std::string_view& text, Dialect dialect, bool may_have_doubled_quotes,
                  Bytes& unquoted);

// A row's cells as they stand in it, with their quotes and padding. Not for spaces.
void split_as_written(std::string_view row, Dialect dialect, std::vector<std::string_view>& cells);

// What follows the first `count` cells of a space-separated line.
std::string_view after_spaced_cells(std::string_view line, std::size_t count, bool quoting);

struct HeadRow {
  std::vector<std::string> cells;
  std::string_view raw;
  std::size_t end;               // in the head, after it
  bool has_stray_quote = false;  // one that ends a quoted cell too early

  std::size_t filled() const;  // cells that are not empty
  std::optional<std::size_t> column_named(std::string_view name) const;
};

// Up to `most` rows with some content, from `start` in the shard's head. Fewer if they are wide.
std::vector<HeadRow> head_rows(const ShardReader& shard, Dialect dialect, std::size_t start,
                               std::size_t most);

}  // namespace rankfold::detail
