#pragma once

// Collectives that notice a failed rank, in the spirit of ULFM's MPI_Comm_agree but on any MPI.
//
// Every collective starts with a status allreduce, which a failed rank joins too. So no rank waits
// for one that will never come, and all learn of a failure at the same point. The allreduce also
// carries a hash of the operation, which exposes ranks that have called different collectives. The
// price is one small allreduce for each collective.
//
// After a bad record, ranks that are reading earlier input go on, so that the first bad record is
// the one named.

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

// Answers other ranks' messages while this rank works, waits, or has failed.
class Service : Immovable {
 public:
  virtual ~Service() = default;
  virtual bool serve() = 0;  // false once it is no longer needed
};

class Agreement : Immovable {
 public:
  using Payload = std::array<std::uint64_t, 2>;  // reduced with MPI_MAX
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  // What the job called, which may take many status allreduces.
  struct Operation {
    const char* name = nullptr;
    std::uint64_t dataset = 0;  // its number, if it is about one
  };

  explicit Agreement(Comm& comm);
  ~Agreement() { clean_up(); }

  // Local.

  void poll();
  // Polls until `is_over`, and yields or sleeps in between.
  void wait_until(FunctionRef<bool()> is_over);
  MessageQueue& messages() { return messages_; }
  void add_service(std::shared_ptr<Service> service) { services_.push_back(std::move(service)); }

  std::function<void()> heartbeat = [] {};  // called many times a second from poll() and waits
  std::function<void(Clock::time_point since)> has_waited = [](Clock::time_point) {};
  std::function<void(Status)> before_abort = [](Status) {};
  bool has_own_core = false;  // then it spins for longer, as yielding may cost it a time slice
  std::optional<Seconds> abort_timeout;  // how long a failed rank waits for the others

  // Defers a failed rank's clean-up until the others have stopped, or the job aborts. Otherwise
  // they would fail on a file that it removed, and hide the cause.
  void clean_up_later(std::function<void()> clean);

  // Held during a pass over the input. now_reading() records how far this rank has come, so that
  // the earliest of several bad records can be chosen.
  ScopedValue<std::uint64_t> start_reading() { return {reading_at_, 1}; }
  void now_reading(std::uint64_t place) { reading_at_ = place + 1; }
  void blame_record() { blamed_place_ = reading_at_; }  // for the Error that is being thrown
  bool is_failing() const { return failure_broadcast_.failed_rank().has_value(); }

  // Of nested operations, the outermost names the status allreduces.
  ScopedValue<Operation> operation(const char* name, std::uint64_t dataset = 0);
  // Around loops that call a job's functions. The engine's own exchange within them is allowed.
  ScopedValue<bool> forbid_collectives() { return {forbidden_, true}; }
  ScopedValue<bool> allow_collectives() { return {forbidden_, false}; }

  // Collective.

  // The non-blocking form. One may be pending at a time, and no other collective meanwhile.
  void start_allreduce(const char* step, Payload payload);
  std::optional<Payload> test_allreduce();
  // The collective that the other ranks start, without another status allreduce, if the pending one
  // succeeds. A rank that fails meanwhile must still take part: it calls this until it returns
  // true.
  std::function<bool(Payload)> pending_collective;
  Payload wait_allreduce();
  Payload allreduce_status(const char* step, Payload payload = {});

  // Runs `work`. If it throws on any rank, the same Error is thrown on all.
  void run_together(FunctionRef<void()> work);
  // The last chance for a signal to fail the work of run_together(). Later ones are ignored.
  void commit();

 private:
  struct StatusRecord {
    Payload payload;
    std::uint64_t failed;  // FailedRank::encoded(), or 0
    std::uint64_t highest_purpose;
    std::uint64_t inverse_of_lowest_purpose;
  };

  // Unwinds a healthy rank. It is no std::exception, so that a job's own handlers let it pass.
  struct PeerFailed {};
  static constexpr std::uint64_t healthy_but_stopped = 1;

  void check_allowed(const char* name) const;
  void post(const StatusRecord& own);
  bool has_reduced();  // whether the open status allreduce has ended
  void progress_messages();
  void wait(FunctionRef<bool()> is_over);
  void stop_for_failed_rank();
  void check_abort_timeout(const std::optional<Error>& own, Clock::time_point start);
  void drain_messages();
  void clean_up();
  [[noreturn]] void abort(const char* message, Status status);
  void wait_for_all_to_stop(const std::optional<Error>& own);
  Error agree_on_failure(const std::optional<Error>& own);
  Error name_mismatch(Operation own);

  Comm& comm_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  StatusRecord status_record_{};
  Operation operation_;
  Operation reduced_for_;
  std::optional<Operation> mismatched_;
  bool forbidden_ = false;
  bool ignores_signals_ = false;  // signals no longer interrupt
  int exceptions_at_start_ = std::uncaught_exceptions();
  MessageQueue messages_;
  FailureBroadcast failure_broadcast_;
  std::vector<std::shared_ptr<Service>> services_;
  bool serving_ = false;
  bool waiting_ = false;
  std::uint64_t reading_at_ = UINT64_MAX;
  std::uint64_t blamed_place_ = 0;
  std::vector<std::function<void()>> cleaning_;
  Clock::time_point next_poll_;
  Clock::time_point next_progress_;
};

}  // namespace rankfold::detail
