#pragma once

// How ranks stay in step, and come to agree that the job has failed.
//
// Every collective starts with a vote, in which a failed rank takes part too. So no rank waits for
// one that will never come, and all learn of a failure at the same point. A vote also carries a
// hash of what it is for, so ranks that have come to different collectives notice that.
//
// After a bad record, ranks that are reading earlier ones go on, so that the first is the one
// named.

#include <mpi.h>

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/scoped_value.h"
#include "rankfold/comm/failure_broadcast.h"

namespace rankfold {
class Comm;
}

namespace rankfold::detail {

// Answers other ranks' letters while this rank works, waits, or has failed.
class Service : Immovable {
 public:
  virtual ~Service() = default;
  virtual bool serve() = 0;  // false once it is no longer needed
};

class Agreement : Immovable {
 public:
  using Ballot = std::array<std::uint64_t, 2>;  // counted by taking each maximum
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  // What the job called, which may take many votes.
  struct Operation {
    const char* name = nullptr;
    std::uint64_t dataset = 0;  // its number, if it is about one
  };

  explicit Agreement(Comm& comm);
  ~Agreement() { clean_up(); }

  // Local.

  void poll();
  // Rests between the calls of `is_over`, and polls.
  void wait_until(FunctionRef<bool()> is_over);
  Mailbox& mailbox() { return mailbox_; }
  void add_service(std::shared_ptr<Service> service) { services_.push_back(std::move(service)); }

  std::function<void()> heartbeat = [] {};  // called many times a second from poll() and waits
  std::function<void(Clock::time_point since)> has_waited = [](Clock::time_point) {};
  std::function<void(Status)> before_abort = [](Status) {};
  bool has_own_core = false;  // then it spins for longer, as yielding may cost it a time slice
  std::optional<Seconds> patience;  // of a failed rank, before it aborts

  // Puts off a failed rank's cleaning until the others have stopped, or the job aborts. Otherwise
  // they would fail on what it removed, and hide the cause.
  void clean_up_later(std::function<void()> clean);

  // Around a pass over the input, in which places ascend.
  ScopedValue<std::uint64_t> start_reading() { return {reading_at_, 1}; }
  void now_reading(std::uint64_t place) { reading_at_ = place + 1; }
  void blame_record() { blamed_place_ = reading_at_; }  // for the Error that is being thrown
  bool is_failing() const { return alarm_.culprit().has_value(); }

  // Of nested operations, the outermost names the votes.
  ScopedValue<Operation> operation(const char* name, std::uint64_t dataset = 0);
  // Around loops that call a job's functions. The engine's own exchange within them is allowed.
  ScopedValue<bool> forbid_collectives() { return {forbidden_, true}; }
  ScopedValue<bool> allow_collectives() { return {forbidden_, false}; }

  // Collective.

  // A vote that does not block. One may be open at a time, and no other collective meanwhile.
  void open_vote(const char* step, Ballot ballot);
  std::optional<Ballot> poll_vote();
  // What the others will do if the open vote passes, without asking again. A rank that fails
  // meanwhile calls it until it returns true. Null once it has been done.
  std::function<bool(Ballot)> owed;
  Ballot await_vote();
  Ballot vote(const char* step, Ballot ballot = {});

  // Runs `work`. If it throws on any rank, the same Error is thrown on all.
  void run_together(FunctionRef<void()> work);
  // The last chance for a signal to fail the work of run_together(). Later ones are ignored.
  void commit();

 private:
  struct Tally {
    Ballot ballot;
    std::uint64_t failed;  // a Culprit's ballot
    std::uint64_t highest_purpose;
    std::uint64_t inverse_of_lowest_purpose;
  };

  // Unwinds a healthy rank. It is no std::exception, so that a job's own handlers let it pass.
  struct PeerFailed {};
  static constexpr std::uint64_t healthy_but_stopped = 1;

  void check_allowed(const char* name) const;
  void post(const Tally& own);
  bool counted();  // whether the open vote has ended
  void tend_mail();
  void wait(FunctionRef<bool()> is_over);
  void stop_for_culprit();
  void check_patience(const std::optional<Error>& own, Clock::time_point start);
  void empty_mailbox();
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
  Mailbox mailbox_;
  Alarm alarm_;
  std::vector<std::shared_ptr<Service>> services_;
  bool serving_ = false;
  bool waiting_ = false;
  std::uint64_t reading_at_ = UINT64_MAX;
  std::uint64_t blamed_place_ = 0;
  std::vector<std::function<void()>> cleaning_;
  Clock::time_point next_poll_;
  Clock::time_point next_mail_;
};

}  // namespace rankfold::detail
