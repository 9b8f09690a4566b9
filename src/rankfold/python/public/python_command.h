#pragma once

#include "rankfold/job/public/run.h"

namespace rankfold {

// The job through which the Python package runs its tables. --help does not list it.
Command python_command();

}  // namespace rankfold
