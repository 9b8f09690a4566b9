#pragma once

#include "rankfold/formats/public/text_format.h"
#include "rankfold/formats/shard_reader.h"

namespace rankfold::detail {

// JSON, or a file named .csv or .tsv, with a field "text". Throws an Error for other JSON.
bool is_table_of_documents(const ShardReader& shard, const TextFormat& format);

bool is_named_as_table(std::string_view path);
// Neither its name nor its start makes it a table with a field "text".
bool may_be_plain_text(const ShardReader& shard, const TextFormat& format);

}  // namespace rankfold::detail
