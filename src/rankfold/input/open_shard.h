#pragma once

#include "rankfold/input/pass.h"

namespace rankfold::detail {

inline std::string name_of(const InputFile& file) {
  return file.path == "-" ? "standard input" : file.path;
}

// Gives each stream in a shard as a piece. `bytes_before` of its lot have been read.
void read_shard(Pass& pass, const Shard& shard, std::unique_ptr<FileSource> file,
                std::uint64_t bytes_before, Content content, FunctionRef<void(Piece&)> visit);
// For a shard of text that is a lot of its own.
void read_shard(Pass& pass, const Shard& shard, FunctionRef<void(Piece&)> visit);

// The same, without counting anything or minding bad records. Returns whether `visit` stopped a
// piece.
bool look_at_shard(Comm& comm, const InputOptions& options, const Shard& shard, Content content,
                   FunctionRef<void(Piece&)> visit);

}  // namespace rankfold::detail
