#pragma once

#include "rankfold/streaming/config/spec.h"
#include "rankfold/system/process.h"

namespace rankfold::detail::streaming {

// What Hadoop's own process for a task would have: the job's, and what mapreduce.map.env and its
// kin add. A command is sought on this PATH.
Variables task_environment(const Properties& properties, bool is_map, const std::string& directory);

// What a command gets: that, the properties, and -cmdenv.
Variables command_environment(const Spec& spec, const Properties& properties, bool is_map,
                              const std::string& directory);

}  // namespace rankfold::detail::streaming
