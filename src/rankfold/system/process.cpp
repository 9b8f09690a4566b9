// Starts child processes with a clean environment, without fork().

#include "rankfold/system/process.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

std::vector<int> descriptors_past_standard() {
  std::vector<int> descriptors;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (descriptor > STDERR_FILENO) descriptors.push_back(descriptor);
  }
  return descriptors;
}

// Everything that a child needs, made beforehand: it shares the parent's memory, and must not
// allocate.
struct ChildPlan {
  const SpawnOptions& options;
  std::vector<char*> argv;
  std::vector<char*> environment;
  std::array<File, 3> streams;
  std::vector<int> to_close;
  volatile int failure = 0;

  [[noreturn]] void carry_out() {
    for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
    std::signal(SIGUSR1,
                SIG_IGN);  // Slurm may send the call for a checkpoint to a rank's children too
    for (int target = 0; const File& stream : streams) dup2(stream.descriptor(), target++);
    for (const int descriptor : to_close) close(descriptor);
    if (options.cores) sched_setaffinity(0, sizeof *options.cores, &*options.cores);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (setsid() >= 0 && chdir(options.directory.c_str()) == 0)
      execve(argv[0], argv.data(), environment.data());
    failure = errno;
    _exit(127);
  }

  // fork() can corrupt memory that a network has registered, and before glibc 2.34 posix_spawn()
  // cannot do all of the above.
  [[gnu::noinline]] pid_t start() {
    const pid_t process = vfork();
    if (process == 0) carry_out();
    if (process < 0) failure = errno;
    return process;
  }
};

}  // namespace

Variables whole_environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = take_until(value, "=");
    variables.emplace(name, value);
  }
  return variables;
}

Variables child_environment() {
  Variables variables = whole_environment();
  std::erase_if(variables, [](const auto& variable) {
    if (variable.second == topology_without_devices) return true;
    return std::ranges::any_of(
        std::array{"OMPI_", "OPAL_", "ORTE_", "PRTE_", "PMIX_", "PMI_", "MPI_LOCAL",
                   "SLURM_STEP_NUM_TASKS", "RANKFOLD_STARTER"},
        [&](const char* prefix) { return variable.first.starts_with(prefix); });
  });
  return variables;
}

std::string find_on_path(const std::string& name, const Variables& variables) {
  const std::string path = variables.contains("PATH") ? variables.at("PATH") : "/usr/bin:/bin";
  for (const std::string_view directory : split(path, ":")) {
    const auto candidate = std::filesystem::absolute(std::filesystem::path(directory) / name);
    if (access(candidate.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(candidate))
      return candidate;
  }
  return "";
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("open", "a pipe");
  reader = File(ends[0], "a pipe");
  writer = File(ends[1], "a pipe");
}

pid_t spawn(const std::vector<std::string>& argv, const SpawnOptions& options) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : options.variables)
    assignments.push_back((name + "=").append(value));
  const File nothing = File::open("/dev/null", O_RDWR);
  const auto stream = [&](const File* given) {
    return File::copy_of((given != nullptr ? *given : nothing).descriptor(), argv[0]);
  };
  ChildPlan plan{options,
                 null_terminated(argv),
                 null_terminated(assignments),
                 {stream(options.input), stream(options.output), stream(options.errors)},
                 descriptors_past_standard()};

  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);  // no handler of ours may run in the child
  const pid_t process = plan.start();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (plan.failure == 0) return process;
  if (process > 0) wait_for_exit(process);
  errno = plan.failure;
  throw_errno("run", argv[0]);
}

int wait_for_exit(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace rankfold::detail
