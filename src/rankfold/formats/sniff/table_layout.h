#pragma once

#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

// Fills in a delimited table's layout: its dialect, its header, and the columns that hold the
// wanted fields. Throws an Error that names an option where the file leaves an ambiguity.
void detect_delimited(const ShardReader& shard, const TableRequest& request, Layout& layout);

}  // namespace rankfold::detail
