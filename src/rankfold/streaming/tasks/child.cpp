// Runs a command, and serves its three pipes from one poll() loop, so that none can deadlock.

#include "rankfold/streaming/tasks/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail::streaming {
namespace {

constexpr std::size_t read_bytes = 256 * kib;

File our_end(File& end, bool is_large = true) {
  if (is_large) end.enlarge_pipe();
  fcntl(end.descriptor(), F_SETFL, O_NONBLOCK);
  return std::move(end);
}

}  // namespace

Child::Child(const std::vector<std::string>& argv, SpawnOptions options, const Workspace& workspace,
             Rules rules, Handlers handlers)
    : workspace_(workspace), rules_(rules), handlers_(std::move(handlers)) {
  Pipe input;
  Pipe output;
  Pipe errors;
  // A child that works through the pipe's buffer shows no sign of life, so that buffer must stay
  // small.
  input_ = our_end(input.writer, rules.timeout_seconds == 0);
  output_.file = our_end(output.reader);
  errors_.file = our_end(errors.reader);
  options.input = &input.reader;
  options.output = &output.writer;
  options.errors = &errors.writer;
  process_ = spawn(argv, options);
  workspace.watch(process_);
}

Child::~Child() {
  if (process_ != 0) reap();
}

int Child::reap() {
  kill(-process_, SIGKILL);  // while its id is still taken
  workspace_.watch(0);
  const int status = wait_for_exit(process_);
  process_ = 0;
  return status;
}

std::optional<bool> Child::succeeded() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(process_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
      info.si_pid == 0)
    return std::nullopt;
  return info.si_code == CLD_EXITED && info.si_status == 0;
}

// A process that it started may still be at work on its output, as in `exec > >(sort)`.
bool Child::is_over() const {
  const std::optional<bool> success = succeeded();
  return success && (!output_.file || (!*success && rules_.status_matters) || timed_out_);
}

void Child::check_timeout() {
  if (rules_.timeout_seconds == 0 || seconds_since(last_sign_of_life_) < rules_.timeout_seconds ||
      is_over())
    return;
  timed_out_ = true;
  kill(-process_, SIGKILL);
}

void Child::write(std::string_view bytes) {
  while (!bytes.empty() && input_) {
    if (!pump(bytes) && is_over()) input_ = File();
  }
}

int Child::finish() {
  input_ = File();
  last_sign_of_life_ = Clock::now();
  std::string_view nothing;
  // A daemon that it left behind may hold its standard error, and write to it, for ever.
  constexpr double seconds_for_last_messages = 1;
  auto last_at_work = Clock::now();
  while (output_.file || errors_.file) {
    const bool at_work = !is_over();
    pump(nothing);
    if (at_work) last_at_work = Clock::now();
    if (seconds_since(last_at_work) > seconds_for_last_messages) break;
  }
  for (unsigned pause = 50; !succeeded(); pause = std::min(2 * pause, 20'000U)) {
    check_timeout();
    handlers_.waiting();
    usleep(pause);
  }
  deliver(output_, output_.pending.size());
  deliver(errors_, errors_.pending.size());
  return reap();
}

// Returns whether anything happened.
bool Child::pump(std::string_view& unwritten) {
  handlers_.waiting();
  std::array<pollfd, 3> wanted{{{input_.descriptor(), POLLOUT, 0},
                                {output_.file.descriptor(), POLLIN, 0},
                                {errors_.file.descriptor(), POLLIN, 0}}};
  const int ready = poll(wanted.data(), wanted.size(), 5);
  if (ready == 0) check_timeout();
  if (ready <= 0) return false;
  if (wanted[0].revents != 0) {
    const ssize_t put = ::write(input_.descriptor(), unwritten.data(), unwritten.size());
    if (put >= 0) unwritten.remove_prefix(static_cast<std::size_t>(put));
    if (put < 0 && errno != EAGAIN && errno != EINTR) input_ = File();
  }
  if (wanted[1].revents != 0) read_from(output_);
  if (wanted[2].revents != 0) read_from(errors_);
  last_sign_of_life_ = Clock::now();
  return true;
}

void Child::read_from(ChildStream& stream) {
  char* const to = stream.pending.room(read_bytes);
  const ssize_t got = read(stream.file.descriptor(), to, read_bytes);
  if (got < 0 && errno != EAGAIN && errno != EINTR) throw_errno("read", "a child's output");
  if (got == 0) stream.file = File();
  if (got <= 0) return;
  stream.pending.end_at(to + got);
  // A final CR waits, since an LF may follow it.
  const std::string_view fresh(to, static_cast<std::size_t>(to[got - 1] == '\r' ? got - 1 : got));
  if (const std::size_t last = fresh.find_last_of("\r\n"); last != npos) {
    deliver(stream, static_cast<std::size_t>(to - stream.pending.data()) + last + 1);
  } else if (&stream == &errors_ && stream.pending.size() > read_bytes) {
    deliver(stream, stream.pending.size());
  } else if (stream.pending.size() > rules_.line_limit) {
    throw Error("a command printed a line longer than the limit of " +
                show_size(rules_.line_limit) + ", a sixteenth of --memory");
  }
}

void Child::deliver(ChildStream& stream, std::size_t length) {
  if (length == 0) return;
  const std::string_view all = stream.pending.view();
  (&stream == &output_ ? handlers_.output : handlers_.errors)(all.substr(0, length));
  std::memmove(stream.pending.data(), all.data() + length, all.size() - length);
  stream.pending.truncate(all.size() - length);
}

}  // namespace rankfold::detail::streaming
