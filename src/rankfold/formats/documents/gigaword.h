#pragma once

// Documents that each run from a <DOCID=...> marker to the next.

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

bool looks_like_gigaword(const Piece& piece);
std::size_t before_last_gigaword_document(std::string_view text);

void read_gigaword(Piece& piece,
                   FunctionRef<void(std::string_view id, std::string_view text)> visit);

}  // namespace rankfold::detail
