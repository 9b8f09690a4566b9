#include "rankfold/comm/agreement.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "rankfold/base/public/hash.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/launcher.h"
#include "rankfold/comm/mpi_calls.h"
#include "rankfold/comm/public/comm.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {
namespace {

using namespace std::chrono_literals;

constexpr int alarm_tag = 1;

// Unwinds a healthy rank. It is no std::exception, so that a job's own handlers let it pass.
struct PeerFailed {};

// Spins briefly, then sleeps: an idle rank must leave its core to others.
void rest(std::chrono::nanoseconds waited) {
  if (waited > 2ms) {
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 32, 1ms));
  } else if (waited > 20us) {
    std::this_thread::yield();
  }
}

}  // namespace

void Agreement::poll() {
  const auto now = Clock::now();
  if (now < next_poll_) return;
  next_poll_ = now + 20ms;
  if (!deaf_) throw_if_interrupted();
  receive_alarms();
  if (!alarms_from_.empty()) throw PeerFailed{};
  heartbeat();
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
  int done = 0;
  check_mpi(MPI_Test(&vote_, &done, MPI_STATUS_IGNORE));
  if (done == 0) return false;
  if (tally_.failed == 0 && tally_.highest_purpose != ~tally_.inverse_of_lowest_purpose)
    mismatched_ = voted_on_;
  return true;
}

void Agreement::open_vote(const char* step, Ballot ballot) {
  // The other ranks may never come, and a destructor cannot throw.
  if (std::uncaught_exceptions() > exceptions_at_start_)
    abort("a rank failed, and then a destructor called a collective", Status::failed);
  check_allowed(step);
  if (!deaf_) throw_if_interrupted();
  voted_on_ = operation_.name == nullptr ? Operation{step} : operation_;
  const std::uint64_t purpose =
      3 * hash_bytes(voted_on_.name) + hash_bytes(step) + voted_on_.dataset;
  post({ballot, 0, purpose, ~purpose});
}

std::optional<Agreement::Ballot> Agreement::poll_vote() {
  if (!counted()) return std::nullopt;
  if (tally_.failed != 0) throw PeerFailed{};
  if (mismatched_) throw Error("the ranks have come to different collectives");
  return tally_.ballot;
}

Agreement::Ballot Agreement::await_vote() {
  const auto start = Clock::now();
  while (true) {
    if (const auto result = poll_vote()) return *result;
    const auto waited = Clock::now() - start;
    // Leaving a vote that is about to pass would strand the others in the collective after it.
    if (waited > 200ms && !deaf_) {
      throw_if_interrupted();
      heartbeat();
    }
    rest(waited);
  }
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

void Agreement::run_together(FunctionRef<void()> work) {
  std::optional<Error> own;
  set_exit_when_stuck(comm_.size() > 1);
  try {
    work();
    vote("the end of the job");
    set_exit_when_stuck(false);
    deaf_ = false;
    return;
  } catch (const PeerFailed&) {
    own.reset();
  } catch (const Error& error) {
    own = error;
  } catch (const std::bad_alloc&) {
    own = Error("out of memory; try a smaller --memory or fewer ranks on each node");
  } catch (const std::exception& error) {
    own = Error(error.what());
  } catch (...) {
    own = Error("the job threw something that is not a std::exception");
  }
  throw agree_on_failure(own);
}

void Agreement::receive_alarms() {
  for (int found = 1; found != 0;) {
    MPI_Status alarm{};
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, comm_.native(), &found, &alarm));
    if (found == 0) return;
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, alarm.MPI_SOURCE, alarm_tag, comm_.native(),
                       MPI_STATUS_IGNORE));
    alarms_from_.push_back(alarm.MPI_SOURCE);
  }
}

void Agreement::abort(const char* message, Status status) {
  if (*message != '\0') std::fprintf(stderr, "rankfold: %s\n", message);
  clean_up();
  before_abort(status);
  std::this_thread::sleep_for(100ms);  // MPICH's launcher drops what it has not forwarded yet
  MPI_Abort(comm_.native(), static_cast<int>(status));
  std::abort();
}

void Agreement::wait_for_all_to_stop(const std::optional<Error>& own) {
  const auto start = Clock::now();
  // mpirun follows SIGTERM with SIGKILL after one second.
  const std::optional<Seconds> limit = patience && interrupted() ? 500ms : patience;
  const auto await_or_abort = [&] {
    while (!counted()) {
      const auto waited = Clock::now() - start;
      if (own && alarms_sent_.empty() && waited > 100ms) {  // call the ranks that are busy alone
        for (int peer = 0; peer < comm_.size(); ++peer) {
          check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, alarm_tag, comm_.native(),
                              &alarms_sent_.emplace_back()));
        }
      }
      receive_alarms();
      const auto is_lower = [&](int peer) { return peer < comm_.rank(); };
      const bool speaks = !alarms_sent_.empty() && std::ranges::none_of(alarms_from_, is_lower);
      if (limit && waited > *limit + (speaks ? 0s : 3s))
        abort(own ? own->what() : "", own ? own->status() : Status::failed);
      rest(waited);
    }
  };
  constexpr Tally failure{{}, 1, 0, 0};
  await_or_abort();  // a vote that this rank left open
  if (tally_.failed == 0) {
    post(failure);
    await_or_abort();
  }
  post(failure);  // an open vote counts ranks that are still at work; this one does not
  await_or_abort();
}

Error Agreement::agree_on_failure(const std::optional<Error>& own) {
  set_exit_when_stuck(false);  // the wait has a limit of its own
  wait_for_all_to_stop(own);
  clean_up();
  deaf_ = false;
  const ScopedValue<bool> deaf(deaf_, true);
  const std::optional<Operation> mismatched = mismatched_;
  mismatched_.reset();

  const std::uint64_t callers = comm_.sum(alarms_sent_.empty() ? 0 : 1);
  while (alarms_from_.size() < callers) receive_alarms();
  check_mpi(
      MPI_Waitall(static_cast<int>(alarms_sent_.size()), alarms_sent_.data(), MPI_STATUSES_IGNORE));
  alarms_sent_.clear();
  alarms_from_.clear();
  if (mismatched) return name_mismatch(*mismatched);

  // An interrupted rank cleans up at once, and what others then miss is not the cause.
  const auto precedence =
      static_cast<std::uint64_t>(comm_.rank()) + (interrupted() ? 0 : comm_.ranks());
  const bool first = comm_.min(own ? precedence : UINT64_MAX) == precedence;
  using Outcome = std::optional<std::pair<std::string, Status>>;
  for (const Outcome& outcome :
       comm_.all_gather(first ? Outcome({own->what(), own->status()}) : std::nullopt)) {
    if (outcome) return Error(outcome->first, outcome->second);
  }
  return Error("a rank failed without giving a reason");
}

Error Agreement::name_mismatch(Operation own) {
  const auto all = comm_.all_gather(std::pair<std::string, std::uint64_t>(own.name, own.dataset));
  const auto other = std::ranges::find_if(all, [&](const auto& one) { return one != all[0]; });
  if (other == all.end()) return Error("the ranks are out of step within " + all[0].first);
  const std::string theirs =
      other->first == all[0].first ? other->first + " of another dataset" : other->first;
  return Error(fmt::format(
      "rank 0 came to {} while rank {} came to {}; all ranks must call the same operations in the "
      "same order",
      all[0].first, other - all.begin(), theirs));
}

}  // namespace rankfold::detail
