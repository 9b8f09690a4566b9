// Signal handlers that only set flags, and a timer that ends a process which does not notice them.

#include "rankfold/system/signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "rankfold/base/public/error.h"

namespace rankfold::detail {
namespace {

using SignalClock = std::chrono::steady_clock;

struct {
  std::atomic<unsigned> seen{0};  // a bit for each signal
  std::atomic<SignalClock::time_point> continued{};
  std::atomic<bool> exit_when_stuck{false};
} signals;

bool seen(int number) { return (signals.seen & (1U << number)) != 0; }

std::string_view interruption() {
  if (seen(SIGINT)) return "interrupted by SIGINT";
  if (seen(SIGHUP)) return "interrupted by SIGHUP";
  return seen(SIGTERM) ? "stopped by SIGTERM: the job was cancelled, or another rank died" : "";
}

void handle(int number, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(number, &action, nullptr);
}

void exit_as_stuck(int /*number*/) {
  if (!signals.exit_when_stuck) return;
  std::array<char, 128> line{};
  char* end = line.data();
  for (const auto part : std::array<std::string_view, 3>{"rankfold: ", interruption(), "\n"})
    end += part.copy(end, part.size());
  const ssize_t shown [[maybe_unused]] =
      write(STDERR_FILENO, line.data(), static_cast<std::size_t>(end - line.data()));
  _exit(static_cast<int>(Status::failed));
}

// A long fsync holds signals back. It must not use up the time to notice them.
void give_last_second(int /*number*/) {
  handle(SIGALRM, exit_as_stuck, SA_RESTART);
  alarm(1);
}

void note_signal(int number) {
  const bool was_interrupted = interrupted();
  signals.seen |= 1U << number;
  if (number == SIGCONT) signals.continued = SignalClock::now();
  if (was_interrupted || !interrupted() || !signals.exit_when_stuck) return;
  handle(SIGALRM, give_last_second, SA_RESTART);
  alarm(2);
}

}  // namespace

sigset_t signals_to_catch() {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGCONT}) {
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) sigaddset(&caught, number);
  }
  return caught;
}

void catch_signals(FunctionRef<void()> start_threads) {
  const sigset_t caught = signals_to_catch();
  for (int number = 1; number < SIGRTMIN; ++number) {
    if (sigismember(&caught, number) == 1)
      handle(number, note_signal, number == SIGUSR1 || number == SIGCONT ? SA_RESTART : 0);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  pthread_sigmask(SIG_BLOCK, &caught, nullptr);
  start_threads();
  pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

void catch_checkpoint_signal() { handle(SIGUSR1, note_signal, SA_RESTART); }

void set_exit_when_stuck(bool on) { signals.exit_when_stuck = on; }

bool interrupted() { return !interruption().empty(); }

Error interruption_error() { return Error(std::string(interruption())); }

void throw_if_interrupted() {
  if (interrupted()) throw interruption_error();
}

void throw_if_about_to_be_interrupted() {
  using namespace std::chrono_literals;
  // A later SIGCONT must not move it, or a job under cpulimit would never end.
  const SignalClock::time_point deadline = signals.continued.load() + 3s;
  while (seen(SIGCONT) && !interrupted() && SignalClock::now() < deadline)
    std::this_thread::sleep_for(10ms);
  throw_if_interrupted();
}

bool checkpoint_requested() { return seen(SIGUSR1); }

void clear_checkpoint_request() { signals.seen &= ~(1U << SIGUSR1); }

}  // namespace rankfold::detail
