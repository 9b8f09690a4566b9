#pragma once

#include "rankfold/formats/piece.h"

namespace rankfold::detail {

// Cuts a stream into chunks that each start with a mark, but for what stands before the first.
struct ChunkMark {
  std::string_view text;
  bool starts_line = false;

  // The length of `bytes` up to its last mark.
  std::size_t before_last(std::string_view bytes) const;
};

struct Chunk {
  std::string_view text;
  bool is_lead;  // it stands before the first mark, and may be empty
  bool is_last;  // of the stream
};

// Gives the chunks that start in the piece.
void read_chunks(Piece& piece, ChunkMark mark, FunctionRef<void(const Chunk&)> visit);

}  // namespace rankfold::detail
