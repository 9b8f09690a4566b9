#pragma once

#include "rankfold/job/public/job.h"
#include "rankfold/streaming/arguments.h"

namespace rankfold::streaming {

// Hadoop Streaming's command line, as a job's options.
void declare(Options& options, Arguments& arguments);

// Collective. Runs the map tasks, sorts their output, and runs the reduce tasks.
void run(Job& job, const Arguments& arguments);

}  // namespace rankfold::streaming
