#pragma once

// How ranks stay in step, and come to agree that the job has failed.
//
// Every collective starts with a vote, in which a failed rank takes part too. So no rank waits for
// one that will never come, and all learn of a failure at the same point. A vote also carries a
// hash of what it is for, so ranks that have come to different collectives notice that.

#include <mpi.h>

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/scoped_value.h"

namespace rankfold {
class Comm;
}

namespace rankfold::detail {

class Agreement : Immovable {
 public:
  using Ballot = std::array<std::uint64_t, 2>;  // counted by taking each maximum
  using Seconds = std::chrono::duration<double>;

  // What the job called, which may take many votes.
  struct Operation {
    const char* name = nullptr;
    std::uint64_t dataset = 0;  // its number, if it is about one
  };

  explicit Agreement(Comm& comm) : comm_(comm) {}
  ~Agreement() { clean_up(); }

  // Local.

  void poll();
  std::function<void()> heartbeat = [] {};  // called many times a second from poll() and waits
  std::function<void(Status)> before_abort = [](Status) {};
  std::optional<Seconds> patience;  // of a failed rank, before it aborts

  // Puts off a failed rank's cleaning until the others have stopped, or the job aborts. Otherwise
  // they would fail on what it removed, and hide the cause.
  void clean_up_later(std::function<void()> clean);

  // Of nested operations, the outermost names the votes.
  ScopedValue<Operation> operation(const char* name, std::uint64_t dataset = 0);
  // Around loops that call a job's functions. The engine's own exchange within them is allowed.
  ScopedValue<bool> forbid_collectives() { return {forbidden_, true}; }
  ScopedValue<bool> allow_collectives() { return {forbidden_, false}; }

  // Collective.

  // A vote that does not block. One may be open at a time, and no other collective meanwhile.
  void open_vote(const char* step, Ballot ballot);
  std::optional<Ballot> poll_vote();
  Ballot await_vote();
  Ballot vote(const char* step, Ballot ballot = {});

  // Runs `work`. If it throws on any rank, the same Error is thrown on all.
  void run_together(FunctionRef<void()> work);
  // The last chance for a signal to fail the work of run_together(). Later ones are ignored.
  void commit();

 private:
  using Clock = std::chrono::steady_clock;
  struct Tally {
    Ballot ballot;
    std::uint64_t failed;
    std::uint64_t highest_purpose;
    std::uint64_t inverse_of_lowest_purpose;
  };

  void check_allowed(const char* name) const;
  void post(const Tally& own);
  bool counted();  // whether the open vote has ended
  void receive_alarms();
  void clean_up();
  [[noreturn]] void abort(const char* message, Status status);
  void wait_for_all_to_stop(const std::optional<Error>& own);
  Error agree_on_failure(const std::optional<Error>& own);
  Error name_mismatch(Operation own);

  Comm& comm_;
  MPI_Request vote_ = MPI_REQUEST_NULL;
  Tally tally_{};
  Operation operation_;
  Operation voted_on_;
  std::optional<Operation> mismatched_;
  bool forbidden_ = false;
  bool deaf_ = false;  // signals no longer interrupt
  int exceptions_at_start_ = std::uncaught_exceptions();
  std::vector<MPI_Request> alarms_sent_;
  std::vector<int> alarms_from_;
  std::vector<std::function<void()>> cleaning_;
  Clock::time_point next_poll_;
};

}  // namespace rankfold::detail
