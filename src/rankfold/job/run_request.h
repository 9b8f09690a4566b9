#pragma once

// A command line's job on a given communicator: the part of run() that leaves the process alone.

#include "rankfold/comm/public/comm.h"
#include "rankfold/job/request.h"

namespace rankfold::detail {

// `command_line` starts with the program's name.
JobRequest request_in(const std::vector<std::string>& command_line,
                      const std::vector<Command>& commands);

void print_reply(const JobRequest& request);
void print_error(const Error& error);

// Both are collective. The second has rank 0 print what `work` throws on any rank.
void run_request(Comm& comm, const JobRequest& request);
Status status_of(Comm& comm, FunctionRef<void()> work);

}  // namespace rankfold::detail
