#pragma once

// How several ranks read one packed file or pipe. Its text is cut into stretches of whole records,
// each a segment of its own.

#include "rankfold/input/pass.h"
#include "rankfold/input/scheduler.h"

namespace rankfold::detail {

struct Stream {
  StreamStart start;
  Layout layout;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& start& layout;
  }
};

// A place in a stream at which a record starts.
struct Cursor {
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  RowState state = {};
  char before = '\n';

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& offset& line& state& before;
  }
};

// Lets the reading go on from a block, without unpacking all before it.
struct BlockMark {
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

// How far a packed file has been read at a break. Checkpoints hold it, so its fields are part of
// their format.
struct Mark {
  std::uint64_t streams = 0;                    // an archive's members that are done
  std::optional<Cursor> cursor = std::nullopt;  // in the next
  std::optional<BlockMark> blocks = std::nullopt;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& streams& cursor& blocks;
  }
};

struct Stretch {
  Cursor from;
  std::string_view text;
  bool is_last;
};

// What one of a team's ranks works with.
struct Teamwork {
  Pass& pass;
  const Claim& claim;
  const Shard& shard;
  const Layout* shared_layout;  // if the file is one of a directory's parts
  const Surveyor& format;
  VisitPiece visit;

  const Layout* layout_for(const Piece& piece) const {
    return piece.name() == shard.file.path ? shared_layout : nullptr;
  }
  Stream settle(Piece& piece) const;
  // Takes the whole records off `text`, which starts at the cursor, and moves that past them.
  Stretch cut(const Stream& stream, Cursor& cursor, std::string_view text, bool is_last) const;
  void read(const Stream& stream, const Stretch& stretch) const;
  void read_whole(const StreamStart& small) const;  // whose head is all of it

  std::optional<Mark> resumed() const;
  bool is_break_due(std::uint64_t stretches, double share) const;
  void take_break(const Mark& mark) const;  // collective; the leader's mark counts
};

// The first rank unpacks, and deals stretches to those that ask, or reads them itself. `takers` is
// its record of who took each; in a later pass, the same ranks do.
void read_as_dealt(const Teamwork& work, std::vector<int>& takers);

// Each rank decodes every nth range of the file. A baton goes round them in order, with the record
// that is cut off at a range's end, and the place at which the next block must start.
void read_in_turns(const Teamwork& work);

}  // namespace rankfold::detail
