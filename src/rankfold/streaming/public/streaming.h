#pragma once

#include "rankfold/job/public/run.h"

namespace rankfold {

// The job that runs a Hadoop Streaming command unchanged.
Command streaming_command();

}  // namespace rankfold
