// How a failed job ends: all ranks join a last status allreduce, drain their messages, and throw
// the error of the rank that failed first. If some rank is stuck, the failed one calls MPI_Abort
// after a timeout.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <thread>

#include "rankfold/comm/agreement.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/system/signals.h"

namespace rankfold::detail {

using namespace std::chrono_literals;

void Agreement::run_together(FunctionRef<void()> work) {
  std::optional<Error> own;
  blamed_place_ = 0;
  set_exit_when_stuck(comm_.size() > 1);
  try {
    work();
    wait_until([&] { return !messages_.is_busy(); });
    allreduce_status("the end of the job");
    services_.clear();
    set_exit_when_stuck(false);
    ignores_signals_ = false;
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
  // Another rank that got the same signal may have removed a staged output that this one was using.
  if (own && own->status() == Status::failed && interrupted() && !ignores_signals_)
    own = interruption_error();
  throw agree_on_failure(own);
}

void Agreement::abort(const char* message, Status status) {
  if (*message != '\0') std::fprintf(stderr, "rankfold: %s\n", message);
  clean_up();
  before_abort(status);
  std::this_thread::sleep_for(100ms);  // MPICH's launcher drops what it has not forwarded yet
  MPI_Abort(comm_.native(), static_cast<int>(status));
  std::abort();
}

void Agreement::check_abort_timeout(const std::optional<Error>& own, Clock::time_point start) {
  const auto now = Clock::now();
  // Lower ranks broadcast first, so that when many fail together, few need to.
  const auto turn = 100ms + 25ms * std::bit_width(static_cast<unsigned>(comm_.rank()));
  if (own && now - start > turn) failure_broadcast_.raise({blamed_place_, comm_.rank()});
  if (!abort_timeout) return;
  const std::optional<FailedRank>& failed_rank = failure_broadcast_.failed_rank();
  const bool speaks = own && failed_rank && failed_rank->rank == comm_.rank();
  // mpirun follows SIGTERM with SIGKILL after one second.
  const Seconds limit = (interrupted() ? Seconds(500ms) : *abort_timeout) + (speaks ? 0s : 3s);
  if (failed_rank && failed_rank->place > 0 && !interrupted()) {
    if (!speaks) return;  // the failed rank alone knows whether others still read
    start = std::max(start, failure_broadcast_.last_heard_of_reading());
  }
  if (now - start > limit) abort(own ? own->what() : "", own ? own->status() : Status::failed);
}

void Agreement::wait_for_all_to_stop(const std::optional<Error>& own) {
  const auto start = Clock::now();
  const bool all_will_come = own && own->status() == Status::checkpointed;
  const auto await = [&](auto is_over) {
    wait([&] {
      if (is_over()) return true;
      if (!all_will_come || interrupted()) check_abort_timeout(own, start);
      return false;
    });
  };
  const auto is_reduced = [&] { return has_reduced(); };
  const StatusRecord failure{
      {}, own ? FailedRank{blamed_place_, comm_.rank()}.encoded() : healthy_but_stopped, 0, 0};
  await(is_reduced);  // a status allreduce that this rank left open
  if (status_record_.failed == 0) {
    if (pending_collective && !mismatched_)
      await([&] { return pending_collective(status_record_.payload); });
    post(failure);
    await(is_reduced);
  }
  pending_collective = nullptr;
  post(failure);  // an open status allreduce counts ranks that are still at work; this one does not
  await(is_reduced);
}

// So that the communicator can serve another job.
void Agreement::drain_messages() {
  services_.clear();
  const ScopedValue<bool> silent(serving_, true);
  const auto collect_until = [&](auto is_over) {
    wait([&] {
      messages_.collect();
      return is_over();
    });
  };
  collect_until([&] { return !messages_.is_busy(); });
  post({});
  collect_until([&] { return has_reduced() && !messages_.is_busy(); });
  messages_.discard();
  failure_broadcast_.reset();
}

Error Agreement::agree_on_failure(const std::optional<Error>& own) {
  set_exit_when_stuck(false);  // the wait has a limit of its own
  wait_for_all_to_stop(own);
  clean_up();
  ignores_signals_ = false;
  const ScopedValue<bool> ignores_signals(ignores_signals_, true);
  const std::optional<Operation> mismatched = mismatched_;
  drain_messages();
  mismatched_.reset();
  if (mismatched) return name_mismatch(*mismatched);

  // An interrupted rank cleans up at once, and what others then miss is not the cause.
  const std::uint64_t precedence =
      FailedRank{interrupted() ? 0 : blamed_place_ + 1, comm_.rank()}.encoded();
  const bool first = comm_.max(own ? precedence : 0) == precedence;
  using Outcome = std::optional<std::pair<std::string, Status>>;
  const Outcome outcome =
      fold_at_root(comm_, first ? Outcome({own->what(), own->status()}) : std::nullopt,
                   [](const std::vector<Outcome>& all) { return std::ranges::max(all); });
  return outcome ? Error(outcome->first, outcome->second)
                 : Error("a rank failed without giving a reason");
}

Error Agreement::name_mismatch(Operation own) {
  using Named = std::pair<std::string, std::uint64_t>;
  return Error(fold_at_root(comm_, Named(own.name, own.dataset), [](const std::vector<Named>& all) {
    const auto other = std::ranges::find_if(all, [&](const Named& one) { return one != all[0]; });
    if (other == all.end()) return "the ranks are out of step within " + all[0].first;
    const std::string theirs =
        other->first == all[0].first ? other->first + " of another dataset" : other->first;
    return fmt::format(
        "rank 0 came to {} while rank {} came to {}; all ranks must call the same operations in "
        "the same order",
        all[0].first, other - all.begin(), theirs);
  }));
}

}  // namespace rankfold::detail
