#pragma once

// A table's first rows, split in one dialect.

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/name_index.h"
#include "rankfold/formats/csv/delimited.h"
#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

inline constexpr std::size_t most_titles = 30;

bool is_comment(std::string_view line, Comments comments);
// The names in a W3C extended log's #Fields line.
std::optional<std::string_view> declared_fields(std::string_view line);

// The cells of a line whose columns have the widths of the rule's runs of dashes, as sacct prints
// them. False if it has text in a gap between two.
bool cut_by_rule(std::string_view line, std::string_view rule,
                 std::vector<std::string_view>& cells);

// Whether the field is a number, a column of the header, or a member within one.
bool may_name(const NameIndex& header, const Field& field);

// What the job asks for.
struct Wanted {
  Wanted(const ShardReader& shard, const TableRequest& request, std::vector<Field> in_file);

  const TableFormat& format;
  Shape shape;
  std::vector<Field> fields;         // followed by the clocks of those that join two columns
  std::vector<std::size_t> joining;  // those fields
  bool only_counts_rows;
  bool awaits_fields;
  bool has_chosen_shape;
  bool named = false;
  std::size_t widest = 1;  // how many columns the numbered fields need
};

struct TableHead {
  TableHead(const ShardReader& shard, Dialect tried, std::size_t from, Comments comments);

  // Of rows with all the names, one as wide as the table wins: a title may repeat a name.
  std::optional<std::size_t> row_naming(const std::vector<Field>& fields) const;
  std::span<const HeadRow> below(std::size_t row) const { return std::span(rows).subspan(row + 1); }
  // Whether all rows have its width, from the first that has.
  bool fits() const { return width > 1 && misfits == 0; }
  // The column in which most rows have a clock, as a log's entries do.
  std::optional<std::size_t> clock_column() const;

  Dialect dialect;
  std::size_t start;  // in the shard's head
  std::vector<HeadRow> rows;
  std::string_view rule;       // a line of dashes below the first row, which is left out of those
  std::size_t width = 1;       // the commonest among the rows that the dialect splits
  std::size_t usual_rows = 0;  // of that width
  std::size_t split_rows = 0;
  std::size_t misfits = 0;  // rows of another width below the first usual one, and unclosed quotes
  std::size_t stray_quotes = 0;
  bool has_open_end = false;  // what follows the first cells is free text

 private:
  void take_rule();
};

}  // namespace rankfold::detail
