#pragma once

#include "rankfold/formats/table/table_reader.h"

namespace rankfold::detail {

class ParquetFile;

// Gives the rows of the row groups whose middle lies in the piece. `last_file` saves reading a
// footer again for each shard.
void read_parquet_rows(Piece& piece, TableRequest& request, const Layout& layout,
                       std::shared_ptr<ParquetFile>& last_file, VisitFields visit);

}  // namespace rankfold::detail
