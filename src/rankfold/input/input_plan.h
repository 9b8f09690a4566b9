#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "rankfold/formats/format.h"
#include "rankfold/store/store.h"

namespace rankfold::detail {

// A range of one file's bytes.
struct Shard {
  InputFile file;
  std::uint32_t index = 0;  // in input order
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  // A table is a file, or a directory's parts. It has the index of its first shard.
  std::uint32_t table = 0;
  bool shares_table = false;
  std::vector<InputFile> first_parts = {};  // in the first shard of a directory's parts
  // What sniffing has found out about all that lies before it.
  RowState state = {};
  std::optional<std::uint64_t> first_record = std::nullopt;

  bool is_followed() const { return end < file.bytes; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& file& index& begin& end& table& shares_table& first_parts& state& first_record;
  }
};

// What the scheduler assigns at a time: neighbouring shards to one rank, or one large compressed
// file to a reader group.
struct Task {
  std::uint32_t first_shard = 0;
  std::uint32_t shards = 0;
  std::uint32_t segment = 0;   // the first of its numbers, which ascend with the tasks
  std::uint32_t segments = 1;  // a reader group needs more
  std::uint32_t readers = 1;
  std::uint64_t range_bytes =
      0;  // that each of the reader group decodes; 0 if its first rank decodes all
  std::uint64_t bytes_before = 0;
  std::uint64_t bytes = 0;
  double cost = 0;
  bool is_short = true;  // so a rank may request its next task before it has finished this one
  bool is_pipe = false;  // for rank 0
  bool has_barriers =
      false;  // within it, for which its reader group is all ranks, and rank 0 leads

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& first_shard& shards& segment& segments& readers& range_bytes& bytes_before& bytes&
        cost& is_short& is_pipe& has_barriers;
  }
};

struct InputPlan {
  std::vector<Shard> shards;
  std::vector<Task> tasks;
  bool has_large_stream = false;  // a pipe or compressed file, which ranks may share as they need
};

struct SplitPolicy {
  // The size at which to cut files, whatever the number of ranks. 0 cuts where the ranks balance,
  // and UINT64_MAX never.
  std::uint64_t shard_bytes = 0;
  bool joins = false;      // neighbouring shards make one task, until it has that size
  bool are_tasks = false;  // each task is a program's run, which may take any time
  bool is_saved = false;   // a compressed file that is most of the input gets barriers within it
  bool is_usual =
      false;  // nobody asked for the size, so it does not apply within a compressed file

  // A task for each shard, and shards that depend on the input alone.
  static SplitPolicy for_saves(std::uint64_t input_bytes, std::uint64_t asked_for);
  std::uint64_t bytes_when_compressed() const { return is_usual ? 0 : shard_bytes; }
};

// What the first bytes of a large file have shown.
struct FileCompression {
  bool is_plain = false;
  std::uint64_t range_bytes = 0;  // if it has blocks that can be decoded on their own

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& is_plain& range_bytes;
  }
};

// The cuts of plain files lie on a grid of this size, which depends on the whole input's size
// alone.
std::uint64_t usual_shard_bytes(std::uint64_t input_bytes);

// The places in `files` of those that are large enough for their packing to matter.
std::vector<std::size_t> files_to_probe(const std::vector<InputFile>& files, std::size_t ranks,
                                        SplitPolicy split_policy);

// `compressions` has an entry for each file to probe.
InputPlan plan_tasks(const std::vector<InputFile>& files, std::size_t ranks,
                     SplitPolicy split_policy,
                     const std::map<std::size_t, FileCompression>& compressions);

}  // namespace rankfold::detail
