#pragma once

#include "rankfold/engine/engine.h"
#include "rankfold/input/listener.h"
#include "rankfold/output/parquet/column_sink.h"

namespace rankfold::detail {

// Gives a sink this rank's rows.
using ScanRows = FunctionRef<void(Listener&, ColumnSink&)>;

// Collective. One pass finds the columns' types. In a second, each rank encodes row groups of its
// own, and rank 0 then joins their descriptions into a footer for the file, or for each part.
// Without any rows, the types are those that `give_example` shows.
void write_parquet(Engine& engine, Output& output, const RowPlan& plan, ScanRows scan,
                   FunctionRef<void(ColumnSink&)> give_example);

}  // namespace rankfold::detail
