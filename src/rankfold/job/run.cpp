#include "rankfold/job/run.h"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <filesystem>

#include "rankfold/comm/environment.h"
#include "rankfold/io/process.h"
#include "rankfold/job/command_line.h"
#include "rankfold/job/job.h"

namespace rankfold {
namespace {

// Otherwise each task would run the whole job on its own.
void check_launcher(const Comm& comm) {
  if (comm.size() > 1) return;
  const std::uint64_t launched =
      std::max(number_in_environment("OMPI_COMM_WORLD_SIZE"), number_in_environment("PMI_SIZE"));
  if (const std::uint64_t tasks = number_in_environment("SLURM_STEP_NUM_TASKS");
      tasks > 1 && launched != 1) {
    throw Error(fmt::format(
        "Slurm started {} tasks, but MPI did not join them; launch with srun --mpi=pmix", tasks));
  }
  if (launched > 1) {
    throw Error(
        fmt::format("{} ranks were started, but MPI did not join them; use the mpirun of the MPI "
                    "that this program was built with",
                    launched));
  }
}

void dispatch(Comm& comm, const std::string& program, std::vector<std::string> arguments,
              const std::vector<Command>& commands) {
  const Request request = read_command_line(program, std::move(arguments), commands, comm.ranks());
  if (request.command == nullptr) {
    if (comm.is_root())
      File::copy_of(STDOUT_FILENO, "standard output").write_while_read(request.reply);
    return;
  }
  check_launcher(comm);
  Job(comm, request.settings).run(request.command->run);
}

}  // namespace

int run(int argc, char** argv, const std::vector<Command>& commands) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive gives members' names in this encoding
  mallopt(M_MMAP_THRESHOLD, 4 * mib);   // so that a long record's buffers really are freed
  mallopt(M_TRIM_THRESHOLD, 8 * mib);
  const std::string program = std::filesystem::path(argv[0]).filename();
  const Environment environment;
  Comm comm(MPI_COMM_WORLD);
  try {
    comm.run_together([&] { dispatch(comm, program, {argv + 1, argv + argc}, commands); });
  } catch (const Error& error) {
    if (comm.is_root()) std::fprintf(stderr, "rankfold: %s\n", error.what());
    comm.last_barrier();  // the launcher kills rank 0 as soon as another exits
    return static_cast<int>(error.status());
  }
  return static_cast<int>(Status::done);
}

}  // namespace rankfold
