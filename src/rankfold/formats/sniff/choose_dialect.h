#pragma once

#include "rankfold/formats/sniff/comments.h"

namespace rankfold::detail {

// The table's first rows, split by the separator and the quoting that suit them. Throws an Error
// that names an option where the file leaves an ambiguity.
TableHead choose_dialect(const ShardReader& shard, const Wanted& wanted, const Preface& preface);

}  // namespace rankfold::detail
