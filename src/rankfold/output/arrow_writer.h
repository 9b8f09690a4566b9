#pragma once

#include "rankfold/output/batch_writer.h"

namespace rankfold::detail {

// Collective. Writes frames of Arrow's arrays, for the Python package. The first has no rows, and
// gives the types.
std::unique_ptr<BatchWriter> arrow_writer(Engine& engine, Output& output, const Schema& schema,
                                          bool may_be_taken_back);

}  // namespace rankfold::detail
