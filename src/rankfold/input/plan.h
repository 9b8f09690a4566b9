#pragma once

#include <cstdint>
#include <vector>

#include "rankfold/base/public/function_ref.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

// A range of one file's bytes.
struct Shard {
  InputFile file;
  std::uint32_t index = 0;  // in input order
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool is_whole_file() const { return begin == 0 && end == file.bytes; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& file& index& begin& end;
  }
};

struct Plan {
  std::vector<std::vector<Shard>> shards;  // for each rank, in input order
  std::size_t idle_ranks = 0;              // with under half the work of the busiest
};

// Gives every rank about as many bytes. Files that cannot be cut go first, largest first, to the
// rank with least. With `shard_bytes`, files are cut at that size whatever the number of ranks.
// `can_cut` is asked only about files large enough to matter.
Plan plan_shards(const std::vector<InputFile>& files, std::size_t ranks, std::uint64_t shard_bytes,
                 FunctionRef<bool(const InputFile&)> can_cut);

}  // namespace rankfold::detail
