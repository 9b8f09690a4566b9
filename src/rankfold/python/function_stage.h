#pragma once

#include "rankfold/python/stored_batches.h"
#include "rankfold/python/worker.h"

namespace rankfold::detail {

// How a function gets its rows. A unit is what its worker may hold back and give as a whole: a
// batch of `map_batches`, or the records whose pairs a combiner sees together.
struct FunctionStage {
  WorkerCommand command;
  bool takes_whole_units = false;  // each in one message
  bool sees_units = false;         // so they must depend on the input alone
  bool ignores_order = false;      // so a unit lasts until it must be saved
  std::size_t unit_rows = 0;       // 0 leaves that to the input's size
  std::size_t key_columns = 0;     // of a reducer: the last ones, by which its rows are grouped
  Schema usual_columns = {};
};

// Collective. Runs it over all rows, and stores what it returns.
FrontEndStep run_function(Engine& engine, const FrontEndStep& input, const FunctionStage& function,
                          Schema* found_columns = nullptr);

}  // namespace rankfold::detail
