// main() for a job: prepares the process, starts MPI or the ranks of `-n`, and turns an Error into
// a message and an exit status.

#include "rankfold/job/public/run.h"

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <clocale>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/launch/environment.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/launch/starter.h"
#include "rankfold/job/run_request.h"
#include "rankfold/system/signals.h"

namespace rankfold {

using namespace detail;

namespace {

// The loader has read the symbol tables of all libraries, which with Arrow's are near 200. Those
// pages would count as resident to the end.
void release_symbol_tables() {
  const auto release = [](dl_phdr_info* library, std::size_t, void*) {
    const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || segment.p_flags != PF_R || segment.p_memsz < 16 * page)
        continue;
      const std::uintptr_t start = (library->dlpi_addr + segment.p_vaddr + page - 1) / page * page;
      madvise(std::bit_cast<void*>(start), (segment.p_memsz / page - 1) * page, MADV_DONTNEED);
    }
    return 0;
  };
  dl_iterate_phdr(release, nullptr);
}

void prepare_process() {
  release_symbol_tables();
  catch_checkpoint_signal();
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives members' names in this encoding
  mallopt(M_MMAP_THRESHOLD, 4 * mib);   // so that a long record's buffers really are freed
  mallopt(M_TRIM_THRESHOLD, 8 * mib);
  // A closed stream must fail when it is used, and not become the next file that is opened.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

Status run_as_rank(const std::optional<StarterLink>& starter, FunctionRef<void(Comm&)> work) {
  const Environment environment;
  Comm comm(MPI_COMM_WORLD);
  comm.abort_after(2);
  if (starter) comm.agreement().before_abort = [&](Status status) { starter->abort(status); };
  const Status status = status_of(comm, [&] { work(comm); });
  if (!starter) return status;
  starter->report(status);
  return Status::done;  // or mpiexec would take its time to kill ranks that are ending anyway
}

Status run_process(const std::vector<std::string>& command_line,
                   const std::vector<Command>& commands) {
  if (const auto starter = StarterLink::connect()) {
    return run_as_rank(starter, [&](Comm& comm) {
      run_request(comm, request_in(starter->command_line(), commands));
    });
  }
  std::optional<JobRequest> parsed;  // only once, since it sets the job's options
  const auto request_given = [&]() -> const JobRequest& {
    return parsed ? *parsed : parsed.emplace(request_in(command_line, commands));
  };
  leave_step_if_typed_into_its_shell([&] { return request_given().ranks.has_value(); });
  if (started_by_launcher()) {
    check_launcher_before_mpi();
    return run_as_rank(std::nullopt, [&](Comm& comm) {
      const JobRequest& request = request_given();
      if (request.ranks)
        throw UsageError("-n starts ranks of its own; leave it out under mpirun or srun");
      run_request(comm, request);
    });
  }
  const JobRequest& request = request_given();
  if (request.command == nullptr) {
    print_reply(request);
    return Status::done;
  }
  if (request.ranks > 1) return start_ranks(*request.ranks, command_line);
  return run_as_rank(std::nullopt, [&](Comm& comm) { run_request(comm, request); });
}

}  // namespace

int run(int argc, char** argv, const std::vector<Command>& commands) {
  prepare_process();
  try {
    return static_cast<int>(run_process({argv, argv + argc}, commands));
  } catch (const Error& error) {
    print_error(error);
    return static_cast<int>(error.status());
  } catch (const std::exception& error) {
    print_error(Error(error.what()));
    return static_cast<int>(Status::failed);
  }
}

}  // namespace rankfold
