#pragma once

// Records that a marker string delimits. The marker may start each record, end it, or stand on both
// sides. Each function gives the records that the shard owns.

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Cuts a stream into chunks that each start with a mark, but for what stands before the first.
struct StartMarker {
  std::string_view text;
  bool starts_line = false;

  // The length of `bytes` up to its last mark.
  std::size_t before_last(std::string_view bytes) const;
};

struct MarkedChunk {
  std::string_view text;
  bool is_lead;  // it stands before the first mark, and may be empty
  bool is_last;  // of the stream
};

// Gives the chunks that start in the shard.
void read_marked_chunks(ShardReader& shard, StartMarker mark,
                        FunctionRef<void(const MarkedChunk&)> visit);

// The delimiter ends a record, and is no part of it. The last record needs none. A BadRecord from
// `visit` rejects that record.
void read_between(ShardReader& shard, std::string_view delimiter, VisitBytes visit);

// A record runs from `begin` through the next `end`. Bytes between records are skipped.
void read_marked_records(ShardReader& shard, std::string_view begin, std::string_view end,
                         VisitBytes visit);

}  // namespace rankfold::detail
