#pragma once

#include <deque>
#include <memory>
#include <span>

#include "rankfold/input/pass.h"

namespace rankfold::detail {

// Opens the files of a task's shards. Objects are asked for before their turn, so that the mapper
// does not wait for a round trip between two small ones.
class FilesAhead : Immovable {
 public:
  FilesAhead(const Pass& pass, std::span<const Shard> shards) : pass_(pass), unopened_(shards) {}

  // For the next shard; null for a pipe. The one before must have been destroyed.
  std::unique_ptr<FileSource> next();

 private:
  const Pass& pass_;
  std::span<const Shard> unopened_;
  Lease memory_;
  std::deque<std::pair<std::unique_ptr<FileSource>, std::size_t>> opened_;  // with their memory
};

std::unique_ptr<FileSource> open_on_rank(const InputFile& file, int rank);  // null for a pipe

// A reader looks a little to both sides of its shard.
ReadAhead read_ahead_for(const Shard& shard, const InputOptions& options);

}  // namespace rankfold::detail
