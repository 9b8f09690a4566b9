#pragma once

// Parquet, through Apache Arrow's library, which a build may lack.

#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

bool is_named_parquet(std::string_view path);
bool looks_like_parquet(const ShardReader& shard);

// Throws a UsageError in a build without Arrow. `what` is a file or an option.
void require_parquet(const std::string& what);

std::unique_ptr<TableFileFormat> parquet_format(TableRequest& request);

}  // namespace rankfold::detail
