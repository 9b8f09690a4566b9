#pragma once

#include "rankfold/input/pass.h"

namespace rankfold::detail {

inline std::string name_of(const InputFile& file) {
  return file.path == "-" ? "standard input" : file.path;
}

// Visits a reader for each stream in the shard. `bytes_before` of its task have been read.
void read_shard(Pass& pass, const Shard& shard, std::unique_ptr<FileSource> file,
                std::uint64_t bytes_before, Content content, FunctionRef<void(ShardReader&)> visit);
// For a shard of text that is a task of its own.
void read_shard(Pass& pass, const Shard& shard, FunctionRef<void(ShardReader&)> visit);

// The same, without counting anything or minding bad records. Returns whether `visit` stopped a
// shard.
bool look_at_shard(Comm& comm, const InputOptions& options, const Shard& shard, Content content,
                   FunctionRef<void(ShardReader&)> visit);

}  // namespace rankfold::detail
