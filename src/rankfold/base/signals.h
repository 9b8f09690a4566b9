#pragma once

#include "rankfold/base/function_ref.h"

namespace rankfold {

// Turns SIGINT, SIGTERM, SIGHUP and SIGUSR1 into flags, and SIGPIPE and SIGXFSZ into failed writes.
// Threads started by `start_threads` never take them, so they always wake a blocked read.
void catch_signals(FunctionRef<void()> start_threads);

bool interrupted();
void throw_if_interrupted();

// Whether SIGUSR1 has arrived.
bool checkpoint_requested();

}  // namespace rankfold
