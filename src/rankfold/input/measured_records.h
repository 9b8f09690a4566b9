#pragma once

#include "rankfold/formats/binary/records.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective at its start. One pass over this rank's records. False if it had to pass over a shard,
// because an earlier one could not be measured; then some rank should have failed.
bool read_measured_records(Input& input, const RecordFormat& format, Observer& observer,
                           VisitBytes visit);

}  // namespace rankfold::detail
