#pragma once

#include "rankfold/formats/sniff/table_head.h"

namespace rankfold::detail {

// Where a table starts, below any titles.
struct TableTop {
  std::size_t row = 0;
  bool is_header = false;
};

// For a head that has rows. Throws an Error that names an option where the file leaves an
// ambiguity.
TableTop find_header(const ShardReader& shard, const Wanted& wanted, const TableHead& head);

// The first of a field's usual names that the row has.
std::optional<std::size_t> usual_column(const HeadRow& row, const Field& field);
bool has_usual_names(const HeadRow& row, const Wanted& wanted);

// Whether the header lacks a name for the first column, as R writes it.
bool is_one_name_short(const TableHead& head, std::size_t header);
// Whether a column numbers the rows, from 0 or 1.
bool counts_rows(std::span<const HeadRow> rows, std::size_t column);

}  // namespace rankfold::detail
