#pragma once

#include "rankfold/streaming/config/spec.h"
#include "rankfold/system/process.h"

namespace rankfold::detail::streaming {

// The environment of Hadoop's own process for a task: the job's, and what mapreduce.map.env or
// mapreduce.reduce.env adds. A command is sought on this PATH.
Variables task_environment(const Properties& properties, bool is_map, const std::string& directory);

// What a command gets: that, the properties, and -cmdenv.
Variables command_environment(const Spec& spec, const Properties& properties, bool is_map,
                              const std::string& directory);

}  // namespace rankfold::detail::streaming
