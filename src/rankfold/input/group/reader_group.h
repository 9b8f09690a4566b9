#pragma once

// A reader group: the ranks that share one large compressed file or pipe. Its text is cut into
// chunks of whole records, and each chunk is a segment. There are two methods, at the end of this
// file.

#include "rankfold/input/pass.h"
#include "rankfold/input/scheduler.h"

namespace rankfold::detail {

struct SniffedStream {
  StreamStart start;
  Layout layout;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& start& layout;
  }
};

// A place in a stream at which a record starts.
struct StreamPosition {
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  RowState state = {};
  char before = '\n';

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& offset& line& state& before;
  }
};

// Lets the reading go on from a block, without decompressing all before it.
struct BlockResumePoint {
  std::uint64_t bytes_counted = 0;
  std::uint64_t place = 0;  // of the next block
  std::uint32_t crc = 0;
  std::uint64_t mark_bytes = 0;  // of a byte-order mark, yet to be passed over
  std::string carried = {};      // from the cursor on

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& bytes_counted& place& crc& mark_bytes& carried;
  }
};

// How far a compressed file has been read at a barrier. Checkpoints hold it, so its fields are part
// of their format.
struct ResumePoint {
  std::uint64_t streams = 0;                            // an archive's members that are done
  std::optional<StreamPosition> cursor = std::nullopt;  // in the next
  std::optional<BlockResumePoint> blocks = std::nullopt;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& streams& cursor& blocks;
  }
};

struct Chunk {
  StreamPosition from;
  std::string_view text;
  bool is_last;
};

// One rank's view of its group, and the steps that both methods share.
struct ReaderGroup {
  Pass& pass;
  const Assignment& assignment;
  const Shard& shard;
  const Layout* shared_layout;  // if the file is one of a directory's parts
  const Sniffer& format;
  VisitShard visit;

  const Layout* layout_for(const ShardReader& shard_reader) const {
    return shard_reader.name() == shard.file.path ? shared_layout : nullptr;
  }
  SniffedStream detect(ShardReader& shard_reader) const;
  // Takes the whole records off `text`, which starts at the cursor, and moves that past them.
  Chunk cut(const SniffedStream& stream, StreamPosition& cursor, std::string_view text,
            bool is_last) const;
  void read(const SniffedStream& stream, const Chunk& chunk) const;
  void read_whole(const StreamStart& small) const;  // whose head is all of it

  std::optional<ResumePoint> resumed() const;
  bool is_barrier_due(std::uint64_t chunks, double share) const;
  void take_barrier(const ResumePoint& mark) const;  // collective; the leader's mark counts
};

// The first rank decompresses, and sends chunks to the ranks that request them. `assignees` records
// who got each, so that a later pass can do the same.
void read_distributed(const ReaderGroup& work, std::vector<int>& assignees);

// Each rank decodes every nth range of the file's blocks.
void read_parallel_blocks(const ReaderGroup& work);

}  // namespace rankfold::detail
