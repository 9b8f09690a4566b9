#pragma once

#include "rankfold/formats/shard_reader.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Whether a command gets this shard's values without their keys.
bool mapper_ignores_key(const Spec& spec, const ShardReader& shard);

// Gives the mapper the keys and values that the job's input format finds in the shard.
void read_records(const Spec& spec, ShardReader& shard, TaskStep& mapper);

}  // namespace rankfold::detail::streaming
