#pragma once

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Both throw an Error, going by the piece's first KiB.
void refuse_unmarked_utf16(const Piece& piece);
void refuse_binary(const Piece& piece, std::string_view wanted);  // "..., not WANTED"

}  // namespace rankfold::detail
