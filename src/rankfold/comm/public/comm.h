#pragma once

#include <mpi.h>
#include <sched.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/function_ref.h"
#include "rankfold/encoding/value_codec.h"

namespace rankfold {

// Throws unless an MPI call succeeded.
void check_mpi(int code);

// Starts a non-blocking MPI call and waits for it. MPICH's blocking calls never give up the core,
// and crawl where ranks share one.
void complete(FunctionRef<int(MPI_Request*)> start);

// A private copy of a communicator. Each collective starts with a vote in which a failed rank
// takes part too, so no rank waits for one that will never come.
class Comm : Immovable {
 public:
  using Ballot = std::array<std::uint64_t, 2>;  // counted by taking each maximum

  explicit Comm(MPI_Comm parent);  // collective
  ~Comm();

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::size_t ranks() const { return static_cast<std::size_t>(size_); }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm native() const;

  // Local and cheap. Long loops call it, so that they stop for a signal or a peer's failure.
  void poll();
  // Called many times a second from poll() and from waits.
  void set_heartbeat(std::function<void()> heartbeat);

  void before_abort(std::function<void(Status)> call);

  // Puts off a failed rank's cleaning until the others have stopped, or the job aborts. Otherwise
  // they would fail on what it removed, and hide the cause.
  void clean_up_later(std::function<void()> clean);

  // A vote that does not block. One may be open at a time, and no other collective meanwhile.
  void open_vote(Ballot ballot);
  std::optional<Ballot> poll_vote();
  Ballot await_vote();

  // Everything below is collective.

  // Runs `work`. If it throws on any rank, the same Error is thrown on all. Where the ranks cannot
  // agree within seconds, one prints its message and aborts the job.
  void run_together(FunctionRef<void()> work);

  // The last chance for a signal to fail the work of run_together(). Later ones are ignored.
  void commit();

  void barrier() { max(0); }
  void last_barrier();  // deaf to signals, for after a failure
  bool any(bool mine) { return max(mine ? 1 : 0) != 0; }
  std::uint64_t max(std::uint64_t mine);
  std::uint64_t min(std::uint64_t mine) { return ~max(~mine); }
  std::uint64_t sum(std::uint64_t mine);
  void sum(std::span<std::uint64_t> values);
  std::uint64_t sum_before(std::uint64_t mine);  // over the lower ranks
  std::vector<std::uint64_t> all_to_all(const std::vector<std::uint64_t>& one_for_each);

  struct Node {
    std::size_t ranks;  // of this communicator
    cpu_set_t cores;    // those that any of them may use
  };
  Node node();  // this rank's

  // For small control data. Rank 0 is the root.
  template <class T>
  T broadcast(const T& value) {
    return decode_value<T>(broadcast_bytes(is_root() ? encode_value(value) : ""));
  }
  template <class T>
  T scatter(const std::vector<T>& one_for_each) {
    std::vector<std::string> parts;
    parts.reserve(one_for_each.size());
    for (const T& value : one_for_each) parts.push_back(encode_value(value));
    return decode_value<T>(scatter_bytes(parts));
  }
  template <class T>
  std::vector<T> gather(const T& mine) {
    return decode_each<T>(gather_bytes(encode_value(mine), false));
  }
  template <class T>
  std::vector<T> all_gather(const T& mine) {
    return decode_each<T>(gather_bytes(encode_value(mine), true));
  }

 private:
  struct State;

  template <class T>
  static std::vector<T> decode_each(const std::vector<std::string>& parts) {
    std::vector<T> values;
    values.reserve(parts.size());
    for (const std::string& part : parts) values.push_back(decode_value<T>(part));
    return values;
  }
  std::string broadcast_bytes(std::string bytes);
  std::string scatter_bytes(const std::vector<std::string>& parts);
  std::vector<std::string> gather_bytes(const std::string& mine, bool to_all);
  Error agree_on_failure(const std::optional<Error>& own);

  std::unique_ptr<State> state_;
  int rank_;
  int size_;
};

}  // namespace rankfold
