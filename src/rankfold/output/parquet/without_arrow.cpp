#include "rankfold/formats/parquet/parquet.h"
#include "rankfold/output/parquet/write_parquet.h"

namespace rankfold::detail {

void write_parquet(Engine& /*engine*/, Output& output, const RowPlan& /*plan*/, ScanRows /*scan*/,
                   FunctionRef<void(ColumnSink&)> /*give_example*/) {
  require_parquet(output.name());
}

}  // namespace rankfold::detail
