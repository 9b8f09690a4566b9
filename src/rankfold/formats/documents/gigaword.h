#pragma once

// Documents that each run from a <DOCID=...> marker to the next.

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

bool looks_like_gigaword(const ShardReader& shard);
std::size_t before_last_gigaword_document(std::string_view text);

void read_gigaword(ShardReader& shard,
                   FunctionRef<void(std::string_view id, std::string_view text)> visit);

}  // namespace rankfold::detail
