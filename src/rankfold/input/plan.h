#pragma once

#include <cstdint>
#include <vector>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

// A range of one file's bytes: one shard, or several in a row that one rank reads in one go.
struct Shard {
  InputFile file;
  std::uint32_t index = 0;  // in input order
  std::uint32_t task = 0;   // the same, unless shards were joined
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  // A table is a file, or a directory's parts. It has the index of its first shard.
  std::uint32_t table = 0;
  bool shares_table = false;
  std::vector<InputFile> first_parts = {};  // in the first shard of a directory's parts

  bool is_whole_file() const { return begin == 0 && end == file.bytes; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& file& index& task& begin& end& table& shares_table& first_parts;
  }
};

struct Plan {
  std::vector<std::vector<Shard>> shards;  // for each rank, in input order
  std::size_t tasks = 0;
  std::size_t idle_ranks = 0;  // with under half the work of the busiest
};

// The size of a shard, which depends on the size of the whole input alone.
std::uint64_t usual_shard_bytes(std::uint64_t input_bytes);

struct Cutting {
  // The size at which to cut files, whatever the number of ranks. 0 cuts where the ranks balance,
  // and UINT64_MAX never.
  std::uint64_t shard_bytes = 0;
  bool joins = false;  // neighbouring shards make one task, until it has that size
};

// Gives every rank about as many bytes. Files that cannot be cut go first, largest first, to the
// rank with least. `can_cut` is asked only about files large enough to matter.
Plan plan_shards(const std::vector<InputFile>& files, std::size_t ranks, Cutting cutting,
                 FunctionRef<bool(const InputFile&)> can_cut);

}  // namespace rankfold::detail
