#pragma once

// Shared by the files that implement Comm. Not for other code: it brings in Boost.MPI.

#include <boost/mpi/communicator.hpp>
#include <chrono>

#include "rankfold/comm/public/comm.h"

namespace rankfold {

// Unwinds a healthy rank. It is no std::exception, so that a job's own handlers let it pass.
struct PeerFailed {};

struct Comm::State {
  using Clock = std::chrono::steady_clock;
  static constexpr int alarm_tag = 1;

  explicit State(MPI_Comm parent) : ranks(parent, boost::mpi::comm_duplicate) {}

  void post(Ballot ballot, bool failed);
  bool counted();  // whether the open vote has ended
  void receive_alarms();
  void clean_up();
  [[noreturn]] void abort(const char* message, Status status);
  // Spins briefly, then sleeps: an idle rank must leave its core to others.
  static void rest(Clock::duration waited);

  boost::mpi::communicator ranks;
  MPI_Request vote = MPI_REQUEST_NULL;
  std::array<std::uint64_t, 3> tally{};  // the ballot, then whether a rank has failed
  bool deaf = false;                     // signals no longer interrupt
  int exceptions_at_start = std::uncaught_exceptions();
  std::vector<int> alarms_from;
  std::vector<std::function<void()>> cleaning;
  Clock::time_point next_poll;
  std::function<void()> heartbeat = [] {};
  std::function<void(Status)> before_abort = [](Status) {};
};

}  // namespace rankfold
