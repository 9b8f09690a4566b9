#pragma once

// Records that are not lines.

#include "rankfold/formats/public/record_format.h"
#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Each gives the records that the shard owns. A BadRecord from `visit` rejects that record.

void read_fixed(ShardReader& shard, std::size_t record_bytes, VisitBytes visit);

// From `start`, where a record does start. Returns the offset after the last.
std::uint64_t read_measured(ShardReader& shard, const RecordFormat& format, std::uint64_t start,
                            VisitBytes visit);

// The first offset in the shard from which a few records seem to follow.
std::optional<std::uint64_t> guess_start(ShardReader& shard, const RecordFormat& format);
// What read_measured() would return, or nothing if it would fail.
std::optional<std::uint64_t> try_measuring(ShardReader& shard, const RecordFormat& format,
                                           std::uint64_t start);

}  // namespace rankfold::detail
