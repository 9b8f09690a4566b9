// Tells from the environment which launcher started this process, and refuses launches in which
// every task would run the whole job by itself.

#include "rankfold/comm/launch/launcher.h"

#include <fmt/format.h>
#include <mpi.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/system/process.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

// As Open MPI's mpirun, MPICH's and Intel's, or Slurm's pmi2 plugin tell it.
std::uint64_t ranks_launched() {
  return std::max(number_in_environment("OMPI_COMM_WORLD_SIZE"), number_in_environment("PMI_SIZE"));
}

std::uint64_t slurm_tasks() { return number_in_environment("SLURM_STEP_NUM_TASKS"); }

bool is_under_mpirun() { return is_set("OMPI_COMM_WORLD_SIZE") || is_set("MPI_LOCALNRANKS"); }

// And not a command that the task has started.
bool is_task_itself() { return std::cmp_equal(number_in_environment("SLURM_TASK_PID"), getpid()); }

// Whether it has a terminal, and no script or command that the other tasks would run too.
bool is_task_interactive() {
  const std::string task = fmt::format("/proc/{}/", number_in_environment("SLURM_TASK_PID"));
  std::error_code ignored;
  if (!std::filesystem::read_symlink(task + "fd/0", ignored).string().starts_with("/dev/pts/"))
    return false;
  std::ifstream words(task + "cmdline");
  std::string word;
  for (std::getline(words, word, '\0'); std::getline(words, word, '\0');) {
    if (!word.starts_with('-')) return false;
  }
  return true;
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);  // needs no MPI_Init
  return text.substr(0, static_cast<std::size_t>(length));
}

[[noreturn]] void refuse_slurm_step() {
  throw Error(fmt::format(
      "Slurm started {}, but this program's MPI cannot join them; launch with srun --mpi={}, or "
      "with mpirun if `srun --mpi=list` lacks that",
      show_count(slurm_tasks(), "task"), slurm_plugin()));
}

}  // namespace

std::uint64_t number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : parse_exactly<std::uint64_t>(text).value_or(0);
}

bool started_by_launcher() {
  return ranks_launched() > 0 || is_set("PMIX_RANK") || is_set("PMI_RANK") || slurm_tasks() > 1 ||
         (slurm_tasks() == 1 && is_task_itself());
}

bool is_slurm_task() { return slurm_tasks() > 0 && !is_under_mpirun(); }

bool behind_mpirun() { return is_under_mpirun() && !is_set(starter_variable); }

void leave_step_if_typed_into_its_shell(FunctionRef<bool()> starts_own_ranks) {
  if (!is_slurm_task() || !is_set("SLURM_PTY_PORT") || is_task_itself() ||
      number_in_environment("SLURM_PROCID") > 0 || !(is_task_interactive() || starts_own_ranks()))
    return;
  for (const auto& [name, value] : whole_environment()) {
    if (name.starts_with("PMI_") || (name.starts_with("PMIX_") && !name.starts_with("PMIX_MCA_")) ||
        name.starts_with("SLURM_STEP"))
      unsetenv(name.c_str());
  }
}

void throw_if_launcher_is_stopping() {
  if (!behind_mpirun()) return;
  if (is_set("OMPI_COMM_WORLD_SIZE")) throw_if_about_to_be_interrupted();
  pollfd errors{STDERR_FILENO, 0, 0};
  if (poll(&errors, 1, 0) > 0) throw Error("the launcher has gone");
}

void discard_copy_of_standard_input() {
  // Under other launchers it is empty, or is the very pipe that rank 0 reads.
  if (slurm_tasks() < 2 || behind_mpirun() || is_set(starter_variable)) return;
  if (lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0) return;  // a file does not stall
  const sigset_t signals = signals_to_catch();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  std::thread([] {
    std::array<char, 64 * kib> buffer{};
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);)
      got = read(STDIN_FILENO, buffer.data(), buffer.size());
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

std::string slurm_plugin() {
  const std::string version = mpi_version();
  const auto says = [&](const char* text) { return version.find(text) != npos; };
  if (says("CRAY")) return "cray_shasta";
  // MPICH's text holds the options that it was configured with.
  const bool with_pmix =
      (says("--with-pmix") && !says("--with-pmix=no")) || says("--with-pmi=pmix");
  return says("Open MPI") || with_pmix ? "pmix" : "pmi2";
}

// Open MPI aborts in a step that gives it nothing to join, with a page of advice from each task.
void check_launcher_before_mpi() {
  const bool has_server = is_set("PMIX_RANK") || is_set("PMI_FD") || is_set("OMPI_COMM_WORLD_SIZE");
  if (slurm_tasks() > 1 && !has_server && mpi_version().starts_with("Open MPI"))
    refuse_slurm_step();
}

void check_launcher_joined(int ranks) {
  if (ranks > 1) return;
  if (slurm_tasks() > 1 && ranks_launched() != 1) refuse_slurm_step();
  if (ranks_launched() > 1) {
    throw Error(
        fmt::format("{} ranks were started, but MPI did not join them; use the mpirun of the MPI "
                    "that this program was built with",
                    ranks_launched()));
  }
}

}  // namespace rankfold::detail
