#include "rankfold/io/process.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <memory>

#include "rankfold/base/function_ref.h"
#include "rankfold/base/numbers.h"
#include "rankfold/base/strings.h"

namespace rankfold {
namespace {

// A child inherits the cores of the thread that starts it, so for a moment this thread takes on
// those of the launcher as well.
class LaunchersCores : Immovable {
 public:
  LaunchersCores() {
    cpu_set_t wider;
    const bool launched = std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
    changed_ = launched && sched_getaffinity(0, sizeof own_, &own_) == 0 &&
               sched_getaffinity(getppid(), sizeof wider, &wider) == 0;
    if (!changed_) return;
    CPU_OR(&wider, &wider, &own_);
    sched_setaffinity(0, sizeof wider, &wider);
  }
  ~LaunchersCores() {
    if (changed_) sched_setaffinity(0, sizeof own_, &own_);
  }

 private:
  cpu_set_t own_{};
  bool changed_;
};

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

}  // namespace

std::uint64_t number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : parse_exactly<std::uint64_t>(text).value_or(0);
}

Variables child_environment() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = take_until(value, "=");
    const auto is_prefix = [&](const char* prefix) { return name.starts_with(prefix); };
    if (std::ranges::none_of(
            std::array{"OMPI_", "OPAL_", "ORTE_", "PRTE_", "PMIX_", "PMI_", "SLURM_STEP_NUM_TASKS"},
            is_prefix)) {
      variables.emplace(name, value);
    }
  }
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

pid_t spawn(const std::vector<std::string>& argv, const Variables& variables,
            const std::string& directory, const std::array<const File*, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)>
      actions_owner(&actions, posix_spawn_file_actions_destroy);
  for (int target = 0; const File* stream : streams) {
    if (stream != nullptr)
      posix_spawn_file_actions_adddup2(&actions, stream->descriptor(), target++);
    if (stream == nullptr)
      posix_spawn_file_actions_addopen(&actions, target++, "/dev/null", O_RDWR, 0);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const std::unique_ptr<posix_spawnattr_t, int (*)(posix_spawnattr_t*)> attributes_owner(
      &attributes, posix_spawnattr_destroy);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> assignments;
  for (const auto& [name, value] : variables) assignments.push_back((name + "=").append(value));
  pid_t process = 0;
  const LaunchersCores cores;
  errno = posix_spawn(&process, argv[0].c_str(), &actions, &attributes,
                      null_terminated(argv).data(), null_terminated(assignments).data());
  if (errno != 0) throw_errno("run", argv[0]);
  return process;
}

int wait_for_exit(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace rankfold
