// Comm's votes, and how ranks come to agree that the job has failed.

#include <algorithm>
#include <cstdio>
#include <thread>

#include "rankfold/comm/comm_state.h"
#include "rankfold/comm/launcher.h"
#include "rankfold/system/signals.h"

namespace rankfold {

using namespace std::chrono_literals;

void Comm::State::post(Ballot ballot, bool failed) {
  tally = {ballot[0], ballot[1], failed ? 1U : 0U};
  check_mpi(MPI_Iallreduce(MPI_IN_PLACE, tally.data(), 3, MPI_UINT64_T, MPI_MAX, ranks, &vote));
}

bool Comm::State::counted() {
  int done = 0;
  check_mpi(MPI_Test(&vote, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

void Comm::State::receive_alarms() {
  while (const auto alarm = ranks.iprobe(boost::mpi::any_source, alarm_tag)) {
    ranks.recv(alarm->source(), alarm_tag);
    alarms_from.push_back(alarm->source());
  }
}

void Comm::State::clean_up() {
  for (const auto& clean : std::exchange(cleaning, {})) clean();
}

void Comm::clean_up_later(std::function<void()> clean) {
  state_->cleaning.push_back(std::move(clean));
  if (interrupted()) state_->clean_up();  // SIGKILL may follow at any moment
}

void Comm::State::rest(Clock::duration waited) {
  if (waited > 2ms) {
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 32, 1ms));
  } else if (waited > 20us) {
    std::this_thread::yield();
  }
}

void Comm::set_heartbeat(std::function<void()> heartbeat) {
  state_->heartbeat = std::move(heartbeat);
}

void Comm::before_abort(std::function<void(Status)> call) {
  state_->before_abort = std::move(call);
}

void Comm::poll() {
  const auto now = State::Clock::now();
  if (now < state_->next_poll) return;
  state_->next_poll = now + 20ms;
  throw_if_interrupted();
  state_->receive_alarms();
  if (!state_->alarms_from.empty()) throw PeerFailed{};
  state_->heartbeat();
}

void Comm::State::abort(const char* message, Status status) {
  if (*message != '\0') std::fprintf(stderr, "rankfold: %s\n", message);
  clean_up();
  before_abort(status);
  // MPICH's launcher drops what it has not forwarded yet.
  std::this_thread::sleep_for(100ms);
  MPI_Abort(ranks, static_cast<int>(status));
  std::abort();
}

void Comm::open_vote(Ballot ballot) {
  // The other ranks may never come, and a destructor cannot throw.
  if (std::uncaught_exceptions() > state_->exceptions_at_start)
    state_->abort("a rank failed, and then a destructor called a collective", Status::failed);
  if (!state_->deaf) throw_if_interrupted();
  state_->post(ballot, false);
}

std::optional<Comm::Ballot> Comm::poll_vote() {
  if (!state_->counted()) return std::nullopt;
  if (state_->tally[2] != 0) throw PeerFailed{};
  return Ballot{state_->tally[0], state_->tally[1]};
}

Comm::Ballot Comm::await_vote() {
  const auto start = State::Clock::now();
  while (true) {
    if (const auto result = poll_vote()) return *result;
    const auto waited = State::Clock::now() - start;
    // Leaving a vote that is about to pass would strand the others in the collective after it.
    if (waited > 200ms && !state_->deaf) {
      throw_if_interrupted();
      state_->heartbeat();
    }
    State::rest(waited);
  }
}

void Comm::commit() {
  barrier();
  set_exit_when_stuck(false);
  throw_if_launcher_is_stopping();
  throw_if_interrupted();
  state_->deaf = true;
  barrier();
}

void Comm::run_together(FunctionRef<void()> work) {
  std::optional<Error> own;
  set_exit_when_stuck(size_ > 1);
  try {
    work();
    barrier();
    set_exit_when_stuck(false);
    state_->deaf = false;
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

Error Comm::agree_on_failure(const std::optional<Error>& own) {
  State& state = *state_;
  set_exit_when_stuck(false);  // the waits below have their own limit
  const auto start = State::Clock::now();
  // mpirun follows SIGTERM with SIGKILL after one second.
  const auto patience = interrupted() ? 500ms : 2000ms;
  std::vector<MPI_Request> alarms;

  const auto await_or_abort = [&] {
    while (!state.counted()) {
      const auto waited = State::Clock::now() - start;
      if (own && alarms.empty() && waited > 100ms) {  // call the ranks that are busy on their own
        for (int peer = 0; peer < size_; ++peer) {
          check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, State::alarm_tag, native(),
                              &alarms.emplace_back()));
        }
      }
      state.receive_alarms();
      const bool speaks = !alarms.empty() && std::ranges::all_of(state.alarms_from, [&](int peer) {
        return peer >= rank_;
      });
      if (waited > (speaks ? patience : patience + 3s))
        state.abort(own ? own->what() : "", own ? own->status() : Status::failed);
      State::rest(waited);
    }
  };

  await_or_abort();  // a vote that this rank left open
  if (state.tally[2] == 0) {
    state.post({}, true);
    await_or_abort();
  }
  state.post({}, true);  // an open vote counts ranks that are still at work; this one does not
  await_or_abort();

  state.clean_up();
  state.deaf = true;
  const std::uint64_t callers = sum(alarms.empty() ? 0 : 1);
  while (state.alarms_from.size() < callers) state.receive_alarms();
  check_mpi(MPI_Waitall(static_cast<int>(alarms.size()), alarms.data(), MPI_STATUSES_IGNORE));
  state.alarms_from.clear();

  // An interrupted rank cleans up at once, and what others then miss is not the cause.
  const auto precedence = static_cast<std::uint64_t>(rank_ + (interrupted() ? 0 : size_));
  const bool first = min(own ? precedence : UINT64_MAX) == precedence;
  using Outcome = std::optional<std::pair<std::string, Status>>;
  const auto outcomes = all_gather(first ? Outcome({own->what(), own->status()}) : std::nullopt);
  barrier();
  state.deaf = false;
  for (const Outcome& outcome : outcomes) {
    if (outcome) return Error(outcome->first, outcome->second);
  }
  return Error("a rank failed without giving a reason");
}

}  // namespace rankfold
