#pragma once

// A table's first rows, split at the separator that suits them.

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/public/table_format.h"
#include "rankfold/formats/table/delimited.h"

namespace rankfold::detail {

inline bool any_named(const std::vector<Field>& fields) {
  return !std::ranges::all_of(fields, all_digits, &Field::name);
}

// How many columns the numbered fields need.
inline std::size_t fewest_columns(const std::vector<Field>& fields) {
  std::size_t count = 1;
  for (const Field& field : fields)
    count = std::max(count, parse_exactly<std::size_t>(field.name).value_or(1));
  return count;
}

inline constexpr std::size_t most_titles = 30;

struct TableHead {
  TableHead(const Piece& piece, Dialect tried, std::uint64_t from);

  // Of rows with all the names, one as wide as the table wins: a title may repeat a name.
  std::optional<std::size_t> row_naming(const std::vector<Field>& fields) const;

  Dialect dialect;
  std::uint64_t start;
  std::size_t comments = 0;  // lines before `start`
  std::vector<HeadRow> rows;
  std::size_t width = 1;       // the commonest among the rows that the dialect splits
  std::size_t usual_rows = 0;  // of that width
  std::size_t split_rows = 0;
};

// Throws an Error that names an option where the file leaves a doubt.
TableHead read_table_head(const Piece& piece, const TableFormat& format,
                          const std::vector<Field>& fields);

}  // namespace rankfold::detail
