#pragma once

// What the MPI functions share.

#include <mpi.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "world.h"

namespace scale {

struct Rank;

// One rank's arguments to a collective.
struct Contribution {
  const void* from = nullptr;
  void* to = nullptr;
  std::size_t bytes = 0;  // of one element, or of all where there are no counts
  const int* from_counts = nullptr;
  const int* from_offsets = nullptr;
  const int* to_counts = nullptr;
  const int* to_offsets = nullptr;
};

struct MpiRequest {
  std::atomic<bool> is_done = false;
  std::vector<Contribution> parts;
  std::size_t arrived = 0;
};

struct RankGroup {
  std::vector<Rank*> members;
  std::mutex lock;
  std::map<std::uint64_t, std::shared_ptr<MpiRequest>>
      open;  // by their place in the order of calls
};

struct Membership {
  std::shared_ptr<RankGroup> group;
  std::size_t number = 0;
  std::uint64_t calls = 0;
};

struct PostedMessage {
  const RankGroup* group;
  int from;
  int tag;
  std::string_view bytes;
  Rank* sender;
  std::shared_ptr<MpiRequest> sent;
};

struct Rank {
  void wake();
  void sleep();  // until something has happened to it

  int node = 0;
  RankCounts counts;
  std::deque<Membership> seats;
  std::vector<std::shared_ptr<MpiRequest>> requests;
  std::mutex lock;
  std::condition_variable woken;
  bool has_news = false;
  std::deque<PostedMessage> inbox;
};

// Within an MPI function, whose memory is not the rank's.
class CollectiveCall {
 public:
  CollectiveCall();
  CollectiveCall(const CollectiveCall&) = delete;
  CollectiveCall& operator=(const CollectiveCall&) = delete;
  ~CollectiveCall() { own_heap().is_counted = was_counted_; }

  Membership& membership(MPI_Comm comm) const {
    return rank.seats.at(comm == MPI_COMM_WORLD ? 0 : number_of(comm));
  }
  MPI_Request remember(std::shared_ptr<MpiRequest> request) const;

  // Open MPI's handles are pointers, and MPICH's are integers.
  template <class Handle>
  static Handle handle_of(std::size_t number) {
    if constexpr (std::is_pointer_v<Handle>) {
      return reinterpret_cast<Handle>(number + 1);  // NOLINT(performance-no-int-to-ptr)
    } else {
      return static_cast<Handle>(number + 1);
    }
  }
  template <class Handle>
  static std::size_t number_of(Handle handle) {
    if constexpr (std::is_pointer_v<Handle>) {
      return reinterpret_cast<std::size_t>(handle) - 1;
    } else {
      return static_cast<std::size_t>(handle) - 1;
    }
  }

  Rank& rank;

 private:
  bool was_counted_;
};

// Another rank may count a collective while this one counts its messages.
inline void add(std::uint64_t& count, std::uint64_t more) {
  std::atomic_ref<std::uint64_t>{count} += more;
}

double own_cpu_seconds();

}  // namespace scale
