// The threads, their waiting, and messages from one to another.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "rank.h"

namespace scale {
namespace {

Rank*& own_rank() {
  thread_local Rank* rank = nullptr;
  return rank;
}

}  // namespace

void Rank::wake() {
  {
    const std::lock_guard held(lock);
    has_news = true;
  }
  woken.notify_one();
}

void Rank::sleep() {
  std::unique_lock held(lock);
  woken.wait_for(held, std::chrono::milliseconds(250), [&] { return has_news; });
  has_news = false;
}

CollectiveCall::CollectiveCall()
    : rank(*own_rank()), was_counted_(std::exchange(own_heap().is_counted, false)) {}

MPI_Request CollectiveCall::remember(std::shared_ptr<MpiRequest> request) const {
  auto slot = std::ranges::find(rank.requests, nullptr);
  if (slot == rank.requests.end()) slot = rank.requests.emplace(slot);
  *slot = std::move(request);
  return handle_of<MPI_Request>(static_cast<std::size_t>(slot - rank.requests.begin()));
}

double own_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::vector<RankCounts> run_ranks(int ranks, int ranks_on_node,
                                  const std::function<void(int)>& rank_main) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // each rank would fill several huge pages
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  std::vector<Rank> all(static_cast<std::size_t>(ranks));
  const auto world = std::make_shared<RankGroup>();
  for (Rank& rank : all) {
    rank.node = static_cast<int>(world->members.size()) / ranks_on_node;
    rank.seats.push_back({world, world->members.size()});
    world->members.push_back(&rank);
  }
  std::vector<std::thread> threads;
  threads.reserve(all.size());
  for (Rank& rank : all) {
    threads.emplace_back([&] {
      own_rank() = &rank;
      own_heap().is_counted = true;
      rank_main(static_cast<int>(rank.seats[0].number));
      own_heap().is_counted = false;
      rank.counts.peak_heap_bytes = own_heap().peak;
      rank.counts.cpu_seconds += own_cpu_seconds();
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::vector<RankCounts> counts(all.size());
  std::ranges::transform(all, counts.begin(), &Rank::counts);
  return counts;
}

}  // namespace scale

using namespace scale;

// NOLINTBEGIN(readability-*): MPI and the C library chose these names.
extern "C" {

// A rank that would give up its core sleeps until it has news.
int sched_yield() noexcept {
  if (own_rank() != nullptr) own_rank()->sleep();
  return 0;
}
int nanosleep(const timespec* time, timespec* left) {
  return own_rank() != nullptr ? sched_yield()
                               : static_cast<int>(syscall(SYS_nanosleep, time, left));
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* /*status*/) {
  const CollectiveCall call;
  auto& slot = call.rank.requests.at(CollectiveCall::number_of(*request));
  *done = slot->is_done ? 1 : 0;
  if (*done == 0) return MPI_SUCCESS;
  slot.reset();
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

int MPI_Issend(const void* from, int bytes, MPI_Datatype /*type*/, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
  const CollectiveCall call;
  const Membership& membership = call.membership(comm);
  Rank& receiver = *membership.group->members.at(static_cast<std::size_t>(to));
  const auto sent = std::make_shared<MpiRequest>();
  const auto size = static_cast<std::size_t>(bytes);
  {
    const std::lock_guard held(receiver.lock);
    receiver.inbox.push_back({membership.group.get(),
                              static_cast<int>(membership.number),
                              tag,
                              {static_cast<const char*>(from), size},
                              &call.rank,
                              sent});
  }
  receiver.wake();
  RankCounts& counts = call.rank.counts;
  add(counts.messages, 1);
  add(counts.point_to_point, 1);
  add(counts.bytes_out, size);
  add(counts.bytes_between_nodes, receiver.node != call.rank.node ? size : 0);
  *request = call.remember(sent);
  return MPI_SUCCESS;
}

// The library probes for any message, and then receives that one.
int MPI_Iprobe(int /*from*/, int /*tag*/, MPI_Comm comm, int* found, MPI_Status* status) {
  const CollectiveCall call;
  const std::lock_guard held(call.rank.lock);
  const auto next =
      std::ranges::find(call.rank.inbox, call.membership(comm).group.get(), &PostedMessage::group);
  *found = next != call.rank.inbox.end() ? 1 : 0;
  if (*found == 0) return MPI_SUCCESS;
  status->MPI_SOURCE = next->from;
  status->MPI_TAG = next->tag;
  status->MPI_ERROR = static_cast<int>(next->bytes.size());
  return MPI_SUCCESS;
}

int MPI_Get_count(const MPI_Status* status, MPI_Datatype /*type*/, int* count) {
  *count = status->MPI_ERROR;
  return MPI_SUCCESS;
}

int MPI_Irecv(void* to, int /*bytes*/, MPI_Datatype /*type*/, int /*from*/, int /*tag*/,
              MPI_Comm comm, MPI_Request* request) {
  const CollectiveCall call;
  std::unique_lock held(call.rank.lock);
  const auto next =
      std::ranges::find(call.rank.inbox, call.membership(comm).group.get(), &PostedMessage::group);
  const PostedMessage message = *next;
  call.rank.inbox.erase(next);
  held.unlock();
  add(call.rank.counts.bytes_in, message.bytes.copy(static_cast<char*>(to), message.bytes.size()));
  message.sent->is_done = true;
  message.sender->wake();
  *request = call.remember(message.sent);
  return MPI_SUCCESS;
}

int MPI_Finalized(int* flag) { return *flag = 0; }
int MPI_Comm_set_errhandler(MPI_Comm /*comm*/, MPI_Errhandler /*handler*/) { return MPI_SUCCESS; }
int MPI_Abort(MPI_Comm /*comm*/, int status) { _exit(status); }
}
// NOLINTEND(readability-*)
