#pragma once

#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// Both throw an Error, going by the shard's first KiB.
void refuse_unmarked_utf16(const ShardReader& shard);
void refuse_binary(ShardReader& shard, std::string_view wanted);  // "..., not WANTED"

}  // namespace rankfold::detail
