#pragma once

#include "rankfold/job/job_state.h"
#include "rankfold/streaming/config/arguments.h"

namespace rankfold::detail::streaming {

// Collective. Runs the map tasks, sorts their output, and runs the reduce tasks.
void run_tasks(JobState& job, const Arguments& arguments);

}  // namespace rankfold::detail::streaming
