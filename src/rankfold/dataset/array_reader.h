#pragma once

#include "rankfold/base/public/integers.h"
#include "rankfold/dataset/public/hdf5_arrays.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Gives this rank's share of the slice, some rows at a time: the first's index, their number, how
// many values each has, and the values.
using VisitBlock =
    FunctionRef<void(std::uint64_t first, std::size_t rows, std::size_t columns, const void*)>;
void read_array_slice(Engine& engine, Input& input, const ArraySlice& slice, Element element,
                      Observer& observer, VisitBlock visit);

}  // namespace rankfold::detail
