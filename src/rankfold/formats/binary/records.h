#pragma once

// Records that are not lines.

#include "rankfold/formats/public/record_format.h"
#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Each gives the records that the piece owns. A BadRecord from `visit` rejects that record.

void read_fixed(Piece& piece, std::size_t record_bytes, VisitBytes visit);

// From `start`, where a record does start. Returns the offset after the last.
std::uint64_t read_measured(Piece& piece, const RecordFormat& format, std::uint64_t start,
                            VisitBytes visit);

// The first offset in the piece from which a few records seem to follow.
std::optional<std::uint64_t> guess_start(Piece& piece, const RecordFormat& format);
// What read_measured() would return, or nothing if it would fail.
std::optional<std::uint64_t> try_measuring(Piece& piece, const RecordFormat& format,
                                           std::uint64_t start);

}  // namespace rankfold::detail
