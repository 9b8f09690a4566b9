#include "rankfold/base/signals.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "rankfold/base/error.h"

namespace rankfold {
namespace {

std::atomic<unsigned> signals_seen{0};  // a bit for each signal

void note_signal(int number) { signals_seen |= 1U << number; }
bool seen(int number) { return (signals_seen & (1U << number)) != 0; }

}  // namespace

void catch_signals(FunctionRef<void()> start_threads) {
  sigset_t caught;
  sigemptyset(&caught);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGCONT}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = note_signal;
    action.sa_flags = number == SIGUSR1 || number == SIGCONT ? SA_RESTART : 0;
    sigaction(number, &action, nullptr);
    sigaddset(&caught, number);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  pthread_sigmask(SIG_BLOCK, &caught, nullptr);
  start_threads();
  pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

bool interrupted() { return seen(SIGINT) || seen(SIGTERM) || seen(SIGHUP); }

void throw_if_interrupted() {
  if (seen(SIGINT)) throw Error("interrupted by SIGINT");
  if (seen(SIGHUP)) throw Error("interrupted by SIGHUP");
  if (seen(SIGTERM)) throw Error("stopped by SIGTERM: the job was cancelled, or another rank died");
}

void throw_if_launcher_is_stopping() {
  using namespace std::chrono_literals;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return;
  // Its first step is a SIGCONT. If it was killed outright, its end of standard error is closed.
  for (auto waited = 0ms; waited < (seen(SIGCONT) ? 3000ms : 50ms); waited += 10ms) {
    std::this_thread::sleep_for(10ms);
    throw_if_interrupted();
  }
  pollfd errors{STDERR_FILENO, 0, 0};
  if (poll(&errors, 1, 0) > 0) throw Error("the launcher has gone");
}

bool checkpoint_requested() { return seen(SIGUSR1); }

}  // namespace rankfold
