#pragma once

#include "rankfold/formats/table/source_batch.h"

namespace rankfold::detail {

class ParquetFile;

// Gives the rows of the row groups whose middle lies in the shard, but for those whose statistics
// rule them out. `last_file` saves reading a footer again for each shard.
void read_parquet_batches(ShardReader& shard, TableRequest& request, const Layout& layout,
                          std::shared_ptr<ParquetFile>& last_file, VisitSourceBatch visit);

}  // namespace rankfold::detail
