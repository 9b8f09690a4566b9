#pragma once

#include "rankfold/job/job_state.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Once the job has succeeded, rank 0 will print what programs look for in the log of
// `hadoop jar`: the counters and the output directory.
void print_hadoop_log_at_end(JobState& job, const RankContext& context, Counters totals);

}  // namespace rankfold::detail::streaming
