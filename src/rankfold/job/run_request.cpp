#include "rankfold/job/run_request.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/mpi_calls.h"
#include "rankfold/job/job_state.h"
#include "rankfold/memory/budget.h"

namespace rankfold::detail {

void print_error(const Error& error) { std::fprintf(stderr, "rankfold: %s\n", error.what()); }

void print_reply(const JobRequest& request) {
  File::copy_of(STDOUT_FILENO, "standard output").write_while_read(request.reply);
}

JobRequest request_in(const std::vector<std::string>& command_line,
                      const std::vector<Command>& commands) {
  JobRequest request = read_command_line(std::filesystem::path(command_line[0]).filename(),
                                         {command_line.begin() + 1, command_line.end()}, commands);
  request.settings.command_line = command_line;
  return request;
}

void run_request(Comm& comm, const JobRequest& request) {
  if (request.command == nullptr) {
    if (comm.is_root()) print_reply(request);
    return;
  }
  check_launcher_joined(comm.size());
  const std::size_t least = smallest_budget(comm.ranks());
  if (const std::size_t memory = request.settings.memory; memory != 0 && memory < least) {
    throw UsageError(fmt::format("--memory: {} is too small; on {} each needs at least {}M",
                                 show_size(memory), show_count(comm.ranks(), "rank"),
                                 (least + mib - 1) / mib));
  }
  JobState(comm, request.settings, request.own_options).run(request.command->run);
}

Status status_of(Comm& comm, FunctionRef<void()> work) {
  try {
    run_or_explain(comm, work);
    return Status::done;
  } catch (const Error& error) {
    if (comm.is_root()) print_error(error);
    // A launcher kills rank 0 as soon as another exits.
    complete([&](MPI_Request* request) { return MPI_Ibarrier(comm.native(), request); });
    return error.status();
  }
}

}  // namespace rankfold::detail
