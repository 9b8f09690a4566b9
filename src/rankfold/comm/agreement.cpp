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
      mailbox_(comm.native(), comm.rank()),
      alarm_(mailbox_, comm.rank(), comm.size()) {}

void Agreement::tend_mail() {
  if (serving_ || (comm_.size() == 1 && services_.empty())) return;
  const ScopedValue<bool> serving(serving_, true);
  mailbox_.collect();
  alarm_.listen();
  std::erase_if(services_, [](const auto& service) { return !service->serve(); });
}

void Agreement::stop_for_culprit() {
  if (!alarm_.culprit()) return;
  if (alarm_.culprit()->place <= reading_at_) throw PeerFailed{};
  if (!waiting_) alarm_.say_still_reading();
}

void Agreement::poll() {
  const auto now = Clock::now();
  if (now < next_mail_) return;
  next_mail_ = now + 200us;
  tend_mail();
  stop_for_culprit();
  if (now < next_poll_) return;
  next_poll_ = now + 20ms;
  if (!deaf_) throw_if_interrupted();
  heartbeat();
}

void Agreement::wait(FunctionRef<bool()> is_over) {
  const ScopedValue<bool> waiting(waiting_, true);
  if (is_over()) return;
  const auto start = Clock::now();
  for (tend_mail(); !is_over(); tend_mail()) rest(Clock::now() - start, has_own_core);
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

void Agreement::post(const Tally& own) {
  require(vote_ == MPI_REQUEST_NULL, "no other vote is open");
  tally_ = own;
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, &tally_, sizeof tally_ / sizeof(std::uint64_t),
                           MPI_UINT64_T, MPI_MAX, comm_.native(), &vote_));
}

bool Agreement::counted() {
  if (vote_ == MPI_REQUEST_NULL) return true;
  if (!has_completed(vote_)) return false;
  if (tally_.failed > healthy_but_stopped) alarm_.learn(Culprit::of_ballot(tally_.failed));
  if (tally_.failed == 0 && tally_.highest_purpose != ~tally_.inverse_of_lowest_purpose)
    mismatched_ = voted_on_;
  return true;
}

void Agreement::open_vote(const char* step, Ballot ballot) {
  // The other ranks may never come, and a destructor cannot throw.
  if (std::uncaught_exceptions() > exceptions_at_start_)
    abort("a rank failed, and then a destructor called a collective", Status::failed);
  check_allowed(step);
  require(owed == nullptr, "no exchange has been left unfinished");
  if (!deaf_) throw_if_interrupted();
  voted_on_ = operation_.name == nullptr ? Operation{step} : operation_;
  const std::uint64_t purpose =
      3 * hash_bytes(voted_on_.name) + hash_bytes(step) + voted_on_.dataset;
  post({ballot, 0, purpose, ~purpose});
}

std::optional<Agreement::Ballot> Agreement::poll_vote() {
  if (!counted()) return std::nullopt;
  if (tally_.failed != 0) {
    if (!alarm_.culprit()) throw PeerFailed{};
    stop_for_culprit();
    return std::nullopt;
  }
  if (mismatched_) throw Error("the ranks have come to different collectives");
  return tally_.ballot;
}

Agreement::Ballot Agreement::await_vote() {
  const auto start = Clock::now();
  wait([&] {
    if (poll_vote()) return true;
    // Leaving a vote that is about to pass would strand the others in the collective after it.
    if (Clock::now() - start > 200ms && !deaf_) {
      throw_if_interrupted();
      heartbeat();
    }
    return false;
  });
  return tally_.ballot;
}

Agreement::Ballot Agreement::vote(const char* step, Ballot ballot) {
  open_vote(step, ballot);
  return await_vote();
}

void Agreement::commit() {
  vote("the end of the job");
  set_exit_when_stuck(false);
  throw_if_launcher_is_stopping();
  throw_if_interrupted();
  deaf_ = true;
  vote("the end of the job");
}

}  // namespace rankfold::detail
