// Stands in for the Parquet writer in a build without Arrow, and refuses.

#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/output/parquet/parquet_writer.h"

namespace rankfold::detail {

std::unique_ptr<BatchWriter> parquet_writer(Engine& /*engine*/, Output& output,
                                            const Schema& /*schema*/) {
  require_parquet(output.name());
  return nullptr;
}

}  // namespace rankfold::detail
