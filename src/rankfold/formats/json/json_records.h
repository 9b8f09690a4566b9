#pragma once

// Splits JSON whose records are not lines. Backslashes occur only in strings, so one pass over a
// shard tells what it does to the depth of brackets, whether it starts inside a string or not.

#include "rankfold/formats/format.h"

namespace rankfold::detail {

RowSummary summarize_json(ShardReader& shard);

// The length of the whole records in `text`, which starts between two.
std::size_t through_last_json_record(std::string_view text, int depth, RowState& state);

// Gives each object or array that starts in the shard at `depth`: 1 within a top-level array, else
// 0. A BadRecord from `visit` rejects that record.
void read_json_records(ShardReader& shard, int depth, RowState state,
                       FunctionRef<void(std::string_view)> visit);

}  // namespace rankfold::detail
