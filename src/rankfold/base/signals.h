#pragma once

#include "rankfold/base/function_ref.h"

namespace rankfold {

// Turns SIGINT, SIGTERM, SIGHUP and SIGUSR1 into flags, and SIGPIPE and SIGXFSZ into failed writes.
// Threads started by `start_threads` never take them, so they always wake a blocked read.
void catch_signals(FunctionRef<void()> start_threads);

bool interrupted();
void throw_if_interrupted();

// Call when a pipe has ended. An mpirun that is stopping closes standard input a second before it
// sends SIGTERM, and the input must not pass for whole meanwhile.
void throw_if_launcher_is_stopping();

// Whether SIGUSR1 has arrived.
bool checkpoint_requested();

}  // namespace rankfold
