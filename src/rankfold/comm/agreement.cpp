// The status allreduce, and polling for messages and signals. Waits spin briefly and then sleep,
// which costs some latency but lets ranks share a core. failure.cpp has what follows a failure.

#include "rankfold/comm/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/launch/launcher.h"
#include "rankfold/comm/mpi_calls.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

using namespace std::chrono_literals;

// Spins briefly, then sleeps: an idle rank must leave its core to others.
void rest(std::chrono::nanoseconds waited, bool has_own_core) {
  if (waited > 2ms) {
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 32, 1ms));
  } else if (waited > (has_own_core ? 500us : 20us)) {
    std::this_thread::yield();
  }
}

}  // namespace

Agreement::Agreement(Comm& comm)
    : comm_(comm),
      messages_(comm.native(), comm.rank()),
      failure_broadcast_(messages_, comm.rank(), comm.size()) {}

void Agreement::progress_messages() {
  if (serving_ || (comm_.size() == 1 && services_.empty())) return;
  const ScopedValue<bool> serving(serving_, true);
  messages_.collect();
  failure_broadcast_.listen();
  std::erase_if(services_, [](const auto& service) { return !service->serve(); });
}

void Agreement::stop_for_failed_rank() {
  if (!failure_broadcast_.failed_rank()) return;
  if (failure_broadcast_.failed_rank()->place <= reading_at_) throw PeerFailed{};
  if (!waiting_) failure_broadcast_.say_still_reading();
}

void Agreement::poll() {
  const auto now = Clock::now();
  if (now < next_progress_) return;
  next_progress_ = now + 200us;
  progress_messages();
  stop_for_failed_rank();
  if (now < next_poll_) return;
  next_poll_ = now + 20ms;
  if (!ignores_signals_) throw_if_interrupted();
  heartbeat();
}

void Agreement::wait(FunctionRef<bool()> is_over) {
  const ScopedValue<bool> waiting(waiting_, true);
  if (is_over()) return;
  const auto start = Clock::now();
  for (progress_messages(); !is_over(); progress_messages())
    rest(Clock::now() - start, has_own_core);
  has_waited(start);
}

void Agreement::wait_until(FunctionRef<bool()> is_over) {
  wait([&] {
    poll();
    return is_over();
  });
}

void Agreement::clean_up_later(std::function<void()> clean) {
  cleaning_.push_back(std::move(clean));
  if (interrupted()) clean_up();  // SIGKILL may follow at any moment
}

void Agreement::clean_up() {
  for (const auto& clean : cleaning_) clean();
  cleaning_.clear();
}

void Agreement::check_allowed(const char* name) const {
  if (!forbidden_) return;
  throw Error(fmt::format(
      "{} needs all ranks, so it cannot be called from a mapper, a reducer or the like", name));
}

ScopedValue<Agreement::Operation> Agreement::operation(const char* name, std::uint64_t dataset) {
  check_allowed(name);
  return {operation_, operation_.name == nullptr ? Operation{name, dataset} : operation_};
}

void Agreement::post(const StatusRecord& own) {
  require(request_ == MPI_REQUEST_NULL, "no other status allreduce is pending");
  status_record_ = own;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, &status_record_,
                           sizeof status_record_ / sizeof(std::uint64_t), MPI_UINT64_T, MPI_MAX,
                           comm_.native(), &request_));
}

bool Agreement::has_reduced() {
  if (request_ == MPI_REQUEST_NULL) return true;
  if (!has_completed(request_)) return false;
  if (status_record_.failed > healthy_but_stopped)
    failure_broadcast_.learn(FailedRank::decode(status_record_.failed));
  if (status_record_.failed == 0 &&
      status_record_.highest_purpose != ~status_record_.inverse_of_lowest_purpose)
    mismatched_ = reduced_for_;
  return true;
}

void Agreement::start_allreduce(const char* step, Payload payload) {
  // The other ranks may never come, and a destructor cannot throw.
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    // The signal may come from mpirun, after another rank has said this. Then SIGKILL follows.
    if (interrupted() && behind_mpirun()) std::this_thread::sleep_for(3s);
    abort("a rank failed, and then a destructor called a collective", Status::failed);
  }
  check_allowed(step);
  require(pending_collective == nullptr, "no exchange has been left unfinished");
  if (!ignores_signals_) throw_if_interrupted();
  reduced_for_ = operation_.name == nullptr ? Operation{step} : operation_;
  const std::uint64_t purpose =
      3 * hash_bytes(reduced_for_.name) + hash_bytes(step) + reduced_for_.dataset;
  post({payload, 0, purpose, ~purpose});
}

std::optional<Agreement::Payload> Agreement::test_allreduce() {
  if (!has_reduced()) return std::nullopt;
  if (status_record_.failed != 0) {
    if (!failure_broadcast_.failed_rank()) throw PeerFailed{};
    stop_for_failed_rank();
    return std::nullopt;
  }
  if (mismatched_) throw Error("the ranks have come to different collectives");
  return status_record_.payload;
}

Agreement::Payload Agreement::wait_allreduce() {
  const auto start = Clock::now();
  wait([&] {
    if (test_allreduce()) return true;
    // Leaving a status allreduce that is about to pass would strand the others in the collective
    // after it.
    if (Clock::now() - start > 200ms && !ignores_signals_) {
      throw_if_interrupted();
      heartbeat();
    }
    return false;
  });
  return status_record_.payload;
}

Agreement::Payload Agreement::allreduce_status(const char* step, Payload payload) {
  start_allreduce(step, payload);
  return wait_allreduce();
}

void Agreement::commit() {
  allreduce_status("the end of the job");
  set_exit_when_stuck(false);
  throw_if_launcher_is_stopping();
  throw_if_interrupted();
  ignores_signals_ = true;
  allreduce_status("the end of the job");
}

}  // namespace rankfold::detail
