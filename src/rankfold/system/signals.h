#pragma once

#include <csignal>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// SIGINT, SIGTERM, SIGUSR1, SIGCONT and, except under nohup, SIGHUP.
sigset_t signals_to_catch();

// Turns those signals into flags, and SIGPIPE and SIGXFSZ into failed writes. Threads started by
// `start_threads` never take them, so they always wake a blocked read.
void catch_signals(FunctionRef<void()> start_threads);

// The part of that which cannot wait for the command line to be read.
void catch_checkpoint_signal();

// While set, a process that is stuck ends a few seconds after an interruption, whatever it is
// doing. Otherwise other ranks might wait for it for ever.
void set_exit_when_stuck(bool on);

bool interrupted();
Error interruption_error();
void throw_if_interrupted();

// Open MPI's mpirun stops a job with SIGCONT, and sends SIGTERM only a second later. After a recent
// SIGCONT, this waits to see whether that follows.
void throw_if_about_to_be_interrupted();

// Whether SIGUSR1 has arrived.
bool checkpoint_requested();
void clear_checkpoint_request();  // for a process that goes on to another job

}  // namespace rankfold::detail
