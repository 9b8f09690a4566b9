// The last rank to come to a collective carries it out for all.

#include <sched.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "rank.h"

using namespace scale;

namespace {

using Parts = std::span<const Contribution>;

int join(MPI_Comm comm, MPI_Request* handle, Contribution part,
         const std::function<void(RankGroup&, Parts)>& carry_out) {
  const CollectiveCall call;
  Membership& membership = call.membership(comm);
  RankGroup& group = *membership.group;
  ++call.rank.counts.collectives;
  std::unique_lock held(group.lock);
  const auto open = group.open.try_emplace(membership.calls++).first;
  if (!open->second) open->second = std::make_shared<MpiRequest>();
  const std::shared_ptr<MpiRequest> request = open->second;
  request->parts.resize(group.members.size());
  request->parts[membership.number] = part;
  *handle = call.remember(request);
  if (++request->arrived < group.members.size()) return MPI_SUCCESS;
  group.open.erase(open);
  held.unlock();
  const double start = own_cpu_seconds();
  carry_out(group, request->parts);
  request->is_done = true;
  for (Rank* member : group.members) member->wake();
  call.rank.counts.cpu_seconds -= own_cpu_seconds() - start;
  return MPI_SUCCESS;
}

void count_bytes(const RankGroup& group, std::size_t from, std::size_t to, std::size_t bytes) {
  if (from == to || bytes == 0) return;
  Rank& sender = *group.members[from];
  Rank& receiver = *group.members[to];
  add(sender.counts.bytes_out, bytes);
  add(receiver.counts.bytes_in, bytes);
  if (sender.node != receiver.node) add(sender.counts.bytes_between_nodes, bytes);
}

// As through a tree, in which each rank passes on `bytes`.
void count_tree(const RankGroup& group, std::size_t bytes) {
  const std::size_t ranks = group.members.size();
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    add(group.members[rank]->counts.messages,
        static_cast<std::uint64_t>(std::bit_width(ranks - 1)));
    count_bytes(group, rank, (rank + ranks / 2) % ranks, bytes);
  }
}

void copy(const void* from, std::size_t from_offset, void* to, std::size_t to_offset,
          std::size_t bytes) {
  if (bytes > 0)
    std::memcpy(static_cast<char*>(to) + to_offset, static_cast<const char*>(from) + from_offset,
                bytes);
}

std::size_t size_of(MPI_Datatype type, int count = 1) {
  const bool has_four = type == MPI_INT || type == MPI_UINT32_T;
  return static_cast<std::size_t>(count) * (type == MPI_BYTE ? 1U : (has_four ? 4U : 8U));
}

// The place and the size of a rank's bytes in an array that has all ranks'.
std::pair<std::size_t, std::size_t> span_of(const int* counts, const int* offsets,
                                            std::size_t bytes, std::size_t rank) {
  if (counts == nullptr) return {rank * bytes, bytes};
  return {static_cast<std::size_t>(offsets[rank]) * bytes,
          static_cast<std::size_t>(counts[rank]) * bytes};
}

void gather(RankGroup& group, Parts parts, bool to_all) {
  std::size_t total = 0;
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    const auto [offset, bytes] =
        span_of(parts[0].to_counts, parts[0].to_offsets, parts[0].bytes, rank);
    copy(parts[rank].from, 0, parts[0].to, offset, bytes);
    if (!to_all) count_bytes(group, rank, 0, bytes);
    total += bytes;
  }
  for (const Contribution& part : parts.subspan(1))
    copy(parts[0].to, 0, part.to, 0, to_all ? total : 0);
  count_tree(group, to_all ? total : 0);
}
void gather_to_root(RankGroup& group, Parts parts) { gather(group, parts, false); }
void gather_to_all(RankGroup& group, Parts parts) { gather(group, parts, true); }

void scatter(RankGroup& group, Parts parts) {
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    const auto [offset, bytes] =
        span_of(parts[0].from_counts, parts[0].from_offsets, parts[0].bytes, rank);
    copy(parts[0].from, offset, parts[rank].to, 0, bytes);
    count_bytes(group, 0, rank, bytes);
  }
  count_tree(group, 0);
}

void all_to_all(RankGroup& group, Parts parts) {
  for (std::size_t from = 0; from < parts.size(); ++from) {
    const Contribution& sent = parts[from];
    std::uint64_t peers = 0;
    for (std::size_t to = 0; to < parts.size(); ++to) {
      const auto [offset, bytes] = span_of(sent.from_counts, sent.from_offsets, sent.bytes, to);
      const auto [to_offset, expected] =
          span_of(parts[to].to_counts, parts[to].to_offsets, sent.bytes, from);
      if (bytes != expected) std::abort();
      copy(sent.from, offset, parts[to].to, to_offset, bytes);
      count_bytes(group, from, to, bytes);
      peers += bytes > 0 && from != to ? 1 : 0;
    }
    RankCounts& counts = group.members[from]->counts;
    add(counts.messages, peers);
    counts.most_peers = std::max(counts.most_peers, peers);
  }
}

int split(MPI_Comm comm, int colour, int key, MPI_Comm* made) {
  const std::pair choice(colour, key);
  Membership membership;
  MPI_Request request = MPI_REQUEST_NULL;
  join(comm, &request, {&choice, &membership}, [](RankGroup& group, Parts parts) {
    std::map<int, std::multimap<int, std::size_t>> by_colour;
    for (std::size_t rank = 0; rank < parts.size(); ++rank) {
      const auto* chosen = static_cast<const std::pair<int, int>*>(parts[rank].from);
      by_colour[chosen->first].emplace(chosen->second, rank);
    }
    for (const auto& of_colour : by_colour) {
      const auto smaller = std::make_shared<RankGroup>();
      for (const auto& member : of_colour.second) {
        *static_cast<Membership*>(parts[member.second].to) = {smaller, smaller->members.size()};
        smaller->members.push_back(group.members[member.second]);
      }
    }
    count_tree(group, 8 * parts.size());
  });
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;)
    sched_yield();
  const CollectiveCall call;
  call.rank.seats.push_back(membership);
  *made = CollectiveCall::handle_of<MPI_Comm>(call.rank.seats.size() - 1);
  return MPI_SUCCESS;
}

}  // namespace

// The library's root is always rank 0, and it reduces in place.
// NOLINTBEGIN(readability-*,misc-unused-parameters): MPI chose these names.
extern "C" {

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  *rank = static_cast<int>(CollectiveCall().membership(comm).number);
  return MPI_SUCCESS;
}
int MPI_Comm_size(MPI_Comm comm, int* size) {
  *size = static_cast<int>(CollectiveCall().membership(comm).group->members.size());
  return MPI_SUCCESS;
}
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made) { return split(comm, 0, 0, made); }
int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* made) {
  return split(comm, colour, key, made);
}
int MPI_Comm_split_type(MPI_Comm comm, int, int key, MPI_Info, MPI_Comm* made) {
  const int node = CollectiveCall().rank.node;
  return split(comm, node, key, made);
}
int MPI_Comm_free(MPI_Comm*) { return MPI_SUCCESS; }

int MPI_Iallreduce(const void*, void* to, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {to, to, size_of(type, count)},
              [operation](RankGroup& group, Parts parts) {
                const std::span total(static_cast<std::uint64_t*>(parts[0].to), parts[0].bytes / 8);
                for (const Contribution& part : parts.subspan(1)) {
                  for (const auto* next = static_cast<const std::uint64_t*>(part.from);
                       std::uint64_t & value : total) {
                    value = operation == MPI_SUM
                                ? value + *next
                                : (operation == MPI_MAX ? std::max(value, *next) : value | *next);
                    ++next;
                  }
                }
                for (const Contribution& part : parts.subspan(1))
                  copy(parts[0].to, 0, part.to, 0, part.bytes);
                count_tree(group, 2 * parts[0].bytes);
              });
}

int MPI_Iscan(const void* from, void* to, int, MPI_Datatype, MPI_Op, MPI_Comm comm,
              MPI_Request* request) {
  return join(comm, request, {from, to}, [](RankGroup& group, Parts parts) {
    std::uint64_t sum = 0;
    for (const Contribution& part : parts)
      *static_cast<std::uint64_t*>(part.to) = sum += *static_cast<const std::uint64_t*>(part.from);
    count_tree(group, sizeof sum);
  });
}

int MPI_Ibcast(void* bytes, int count, MPI_Datatype type, int, MPI_Comm comm,
               MPI_Request* request) {
  return join(comm, request, {bytes, bytes, size_of(type, count)},
              [](RankGroup& group, Parts parts) {
                for (const Contribution& part : parts.subspan(1))
                  copy(parts[0].from, 0, part.to, 0, part.bytes);
                count_tree(group, parts[0].bytes);
              });
}

int MPI_Igather(const void* from, int count, MPI_Datatype type, void* to, int, MPI_Datatype, int,
                MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type, count)}, gather_to_root);
}
int MPI_Iallgather(const void* from, int count, MPI_Datatype type, void* to, int, MPI_Datatype,
                   MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type, count)}, gather_to_all);
}
int MPI_Igatherv(const void* from, int, MPI_Datatype type, void* to, const int counts[],
                 const int offsets[], MPI_Datatype, int, MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type), nullptr, nullptr, counts, offsets},
              gather_to_root);
}
int MPI_Iallgatherv(const void* from, int, MPI_Datatype type, void* to, const int counts[],
                    const int offsets[], MPI_Datatype, MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type), nullptr, nullptr, counts, offsets},
              gather_to_all);
}
int MPI_Iscatter(const void* from, int count, MPI_Datatype type, void* to, int, MPI_Datatype, int,
                 MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type, count)}, scatter);
}
int MPI_Iscatterv(const void* from, const int counts[], const int offsets[], MPI_Datatype type,
                  void* to, int, MPI_Datatype, int, MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type), counts, offsets}, scatter);
}
int MPI_Ialltoall(const void* from, int count, MPI_Datatype type, void* to, int, MPI_Datatype,
                  MPI_Comm comm, MPI_Request* request) {
  return join(comm, request, {from, to, size_of(type, count)}, all_to_all);
}
int MPI_Ialltoallv(const void* from, const int from_counts[], const int from_offsets[],
                   MPI_Datatype type, void* to, const int to_counts[], const int to_offsets[],
                   MPI_Datatype, MPI_Comm comm, MPI_Request* request) {
  return join(comm, request,
              {from, to, size_of(type), from_counts, from_offsets, to_counts, to_offsets},
              all_to_all);
}
}
// NOLINTEND(readability-*,misc-unused-parameters)
