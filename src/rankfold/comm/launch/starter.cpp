// Both ends of `-n N`: the starter's event loop, and a rank's link to it. Open files cross the
// socket as SCM_RIGHTS messages. starter.h has the protocol.

#include "rankfold/comm/launch/starter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <list>

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/launch/open_mpi_settings.h"
#include "rankfold/encoding/value_codec.h"
#include "rankfold/system/local_socket.h"
#include "rankfold/system/process.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

// The command line, and the numbers of the open files that come with it.
using LaunchInfo = std::pair<std::vector<std::string>, std::vector<int>>;

struct ExitMessage {
  Status status;
  bool aborts;
};

File file_in_memory(const char* name) {
  File file(memfd_create(name, MFD_CLOEXEC), name);
  if (!file) throw_errno("open", name);
  return file;
}

sigset_t block_signals(std::initializer_list<int> more) {
  sigset_t blocked = signals_to_catch();
  for (const int number : more) sigaddset(&blocked, number);
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
  return blocked;
}

// As in the arguments that `<(...)` and `>(...)` make.
std::optional<int> file_named_in(std::string_view word) {
  take_until(word, "/dev/fd/");
  return parse_exactly<int>(word);
}

std::vector<int> callers_files(const std::vector<std::string>& command_line) {
  std::vector<int> numbers{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
  for (const std::string& word : command_line) {
    const auto number = file_named_in(word);
    const bool inherited = number && fcntl(*number, F_GETFD) == 0;
    if (inherited && std::ranges::count(numbers, *number) == 0) numbers.push_back(*number);
  }
  return numbers;
}

std::string find_mpiexec() {
  std::string path = RANKFOLD_MPIEXEC;
  if (path.ends_with("srun") || access(path.c_str(), X_OK) != 0)
    path = find_on_path("mpiexec", whole_environment());
  if (path.empty()) throw Error("-n needs mpiexec, which is not on the PATH");
  return path;
}

Variables mpiexec_environment(const std::string& address) {
  Variables variables = whole_environment();
  variables.merge(open_mpi_defaults_for_mpiexec(variables));
  // With these, mpiexec would spread the ranks over a batch job's nodes.
  for (const char* name : {"SLURM_JOBID", "SLURM_NODELIST", "PBS_ENVIRONMENT", "PBS_NODEFILE",
                           "LSB_JOBID", "LSB_MCPU_HOSTS", "PE_HOSTFILE"})
    variables.erase(name);
  variables["HYDRA_LAUNCHER"] = "fork";  // or MPICH would still call srun, and wait for it
  variables["HYDRA_RMK"] = "user";
  variables[starter_variable] = address;
  return variables;
}

class Starter {
 public:
  Starter(std::size_t ranks, const std::vector<std::string>& command_line)
      : files_(callers_files(command_line)) {
    launch_info_.write_at(0, encode_value(LaunchInfo(command_line, files_)));
    files_.push_back(launch_info_.descriptor());
    std::signal(SIGCHLD, SIG_DFL);
    const sigset_t blocked = block_signals({SIGTSTP, SIGCHLD});
    signals_ = File(signalfd(-1, &blocked, SFD_CLOEXEC), "signals");
    if (!signals_) throw_errno("wait for", "signals");
    if (checkpoint_requested()) passed_on_.push_back(SIGUSR1);
    mpiexec_ = spawn({find_mpiexec(), "-n", std::to_string(ranks),
                      std::filesystem::read_symlink("/proc/self/exe")},
                     {mpiexec_environment(listener_.address()), ".", nullptr, &log_, &log_});
  }

  Status wait() {
    while (mpiexec_ != 0) take_events();
    // Without mpiexec they could still publish a result, after we have reported a failure.
    signal_ranks(SIGKILL);
    while (!ranks_.empty()) take_events();
    if (status_ && (!died_ || status_ == Status::done)) return *status_;
    if (interrupted_) return Status::failed;  // a rank that was stuck has said so
    throw Error(
        fmt::format("a rank died, or could not start. MPI says:\n{}", trim(log_.content())));
  }

 private:
  void take_events() {
    std::vector<pollfd> wanted;
    for (const auto& rank : ranks_) wanted.push_back({rank.socket.descriptor(), POLLIN, 0});
    wanted.push_back({listener_.socket().descriptor(), POLLIN, 0});
    wanted.push_back({signals_.descriptor(), POLLIN, 0});
    if (poll(wanted.data(), wanted.size(), -1) <= 0) return;
    auto event = wanted.begin();
    for (auto rank = ranks_.begin(); rank != ranks_.end(); ++event)
      rank = event->revents == 0 || read_exit_message(rank->socket) ? std::next(rank)
                                                                    : ranks_.erase(rank);
    if (event[0].revents != 0) accept_rank(listener_.accept());
    if (event[1].revents != 0) take_signal();
  }

  void accept_rank(LocalListener::Peer rank) {
    if (!rank.socket || mpiexec_ == 0) return;
    send_files(rank.socket, files_);
    for (const int number : passed_on_) kill(rank.process, number);
    ranks_.push_back(std::move(rank));
  }

  // False once the rank has ended.
  bool read_exit_message(const File& socket) {
    ExitMessage word{};
    if (read(socket.descriptor(), &word, sizeof word) != sizeof word) {
      died_ |= !status_;
      return false;
    }
    status_ = status_.value_or(word.status);
    if (word.aborts) signal_ranks(SIGKILL);
    return true;
  }

  void take_signal() {
    signalfd_siginfo info{};
    if (read(signals_.descriptor(), &info, sizeof info) != sizeof info) return;
    const auto number = static_cast<int>(info.ssi_signo);
    if (number == SIGCHLD) {
      if (mpiexec_ != 0 && waitpid(mpiexec_, nullptr, WNOHANG) == mpiexec_) mpiexec_ = 0;
    } else if (number == SIGTSTP) {
      signal_ranks(SIGSTOP);
      raise(SIGSTOP);
    } else {
      signal_ranks(number);
      passed_on_.push_back(number);
      interrupted_ |= number != SIGUSR1 && number != SIGCONT;
    }
  }

  void signal_ranks(int number) const {
    for (const auto& rank : ranks_) kill(rank.process, number);
  }

  std::vector<int> files_;
  File launch_info_ = file_in_memory("the ranks' arguments");
  File log_ = file_in_memory("mpiexec's messages");
  File signals_;
  LocalListener listener_;
  pid_t mpiexec_ = 0;
  std::list<LocalListener::Peer> ranks_;
  std::vector<int> passed_on_;  // also for ranks that are yet to call
  bool interrupted_ = false;
  bool died_ = false;  // a rank ended before any had a status
  std::optional<Status> status_;
};

}  // namespace

Status start_ranks(std::size_t ranks, const std::vector<std::string>& command_line) {
  return Starter(ranks, command_line).wait();
}

std::optional<StarterLink> StarterLink::connect() {
  const char* address = std::getenv(starter_variable);
  if (address == nullptr) return std::nullopt;
  block_signals({});
  StarterLink link;
  link.socket_ = connect_locally(address);
  const int socket = link.socket_.descriptor();
  const std::vector<File> files = receive_files(link.socket_);
  std::vector<int> numbers;
  std::tie(link.command_line_, numbers) = decode_value<LaunchInfo>(files.back().content());
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    link.kept_open_.push_back(File::copy_of(number, "mpiexec's stream"));
    dup2(files[static_cast<std::size_t>(number)].descriptor(), number);
  }
  for (std::string& word : link.command_line_) {  // other files have new numbers here
    const auto named = std::ranges::find(numbers, file_named_in(word));
    if (named == numbers.end()) continue;
    const File& file = files[static_cast<std::size_t>(named - numbers.begin())];
    const int number =
        link.kept_open_.emplace_back(File::copy_of(file.descriptor(), word)).descriptor();
    word.replace(word.rfind('/') + 1, npos, std::to_string(number));
  }
  // The starter writes nothing more, so only its end makes the socket readable.
  fcntl(socket, F_SETOWN, getpid());
  fcntl(socket, F_SETSIG, SIGTERM);
  fcntl(socket, F_SETFL, O_ASYNC);
  pollfd gone{socket, POLLIN, 0};
  if (poll(&gone, 1, 0) > 0) raise(SIGTERM);
  return link;
}

void StarterLink::report(Status status) const {
  const ExitMessage word{status, false};
  send(socket_.descriptor(), &word, sizeof word, MSG_NOSIGNAL);
}

void StarterLink::abort(Status status) const {
  const ExitMessage word{status, true};
  send(socket_.descriptor(), &word, sizeof word, MSG_NOSIGNAL);
}

}  // namespace rankfold::detail
