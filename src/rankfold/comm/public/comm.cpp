#include "rankfold/comm/public/comm.h"

#include <sched.h>

#include <algorithm>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/comm_state.h"

namespace rankfold {
namespace {

// Where each part starts, and then the total.
std::vector<int> offsets_of(const std::vector<int>& sizes) {
  std::vector<int> offsets{0};
  for (const int size : sizes) offsets.push_back(narrow<int>(std::int64_t{offsets.back()} + size));
  return offsets;
}

}  // namespace

void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw Error(std::string("MPI failed: ") + text.data());
}

void complete(FunctionRef<int(MPI_Request*)> start) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(start(&request));
  constexpr int spins = 64;
  for (int done = 0, tries = 0; done == 0; tries = std::min(tries + 1, spins)) {
    if (tries == spins) sched_yield();
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  }
}

Comm::Comm(MPI_Comm parent)
    : state_(std::make_unique<State>(parent)),
      rank_(state_->ranks.rank()),
      size_(state_->ranks.size()) {}

Comm::~Comm() { state_->clean_up(); }

MPI_Comm Comm::native() const { return state_->ranks; }

void Comm::last_barrier() {
  complete([&](MPI_Request* request) { return MPI_Ibarrier(native(), request); });
}

std::uint64_t Comm::max(std::uint64_t mine) {
  open_vote({mine, 0});
  return await_vote()[0];
}

std::uint64_t Comm::sum(std::uint64_t mine) {
  sum({&mine, 1});
  return mine;
}

void Comm::sum(std::span<std::uint64_t> values) {
  barrier();
  complete([&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, values.data(), narrow<int>(values.size()), MPI_UINT64_T,
                          MPI_SUM, native(), request);
  });
}

std::uint64_t Comm::sum_before(std::uint64_t mine) {
  std::uint64_t through_mine = 0;
  barrier();
  complete([&](MPI_Request* request) {
    return MPI_Iscan(&mine, &through_mine, 1, MPI_UINT64_T, MPI_SUM, native(), request);
  });
  return through_mine - mine;
}

std::vector<std::uint64_t> Comm::all_to_all(const std::vector<std::uint64_t>& one_for_each) {
  std::vector<std::uint64_t> received(ranks());
  barrier();
  complete([&](MPI_Request* request) {
    return MPI_Ialltoall(one_for_each.data(), 1, MPI_UINT64_T, received.data(), 1, MPI_UINT64_T,
                         native(), request);
  });
  return received;
}

Comm::Node Comm::node() {
  barrier();
  MPI_Comm split = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &split));
  const boost::mpi::communicator neighbours(split, boost::mpi::comm_take_ownership);
  Node node{static_cast<std::size_t>(neighbours.size()), {}};
  sched_getaffinity(0, sizeof node.cores, &node.cores);
  complete([&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, &node.cores, sizeof node.cores, MPI_BYTE, MPI_BOR, split,
                          request);
  });
  return node;
}

std::string Comm::broadcast_bytes(std::string bytes) {
  bytes.resize(max(bytes.size()));
  complete([&](MPI_Request* request) {
    return MPI_Ibcast(bytes.data(), narrow<int>(bytes.size()), MPI_BYTE, 0, native(), request);
  });
  return bytes;
}

std::string Comm::scatter_bytes(const std::vector<std::string>& parts) {
  std::string joined;
  std::vector<int> sizes;
  for (const std::string& part : parts) {
    joined += part;
    sizes.push_back(narrow<int>(part.size()));
  }
  const std::vector<int> offsets = offsets_of(sizes);
  barrier();
  int size = 0;
  complete([&](MPI_Request* request) {
    return MPI_Iscatter(sizes.data(), 1, MPI_INT, &size, 1, MPI_INT, 0, native(), request);
  });
  std::string mine(static_cast<std::size_t>(size), '\0');
  complete([&](MPI_Request* request) {
    return MPI_Iscatterv(joined.data(), sizes.data(), offsets.data(), MPI_BYTE, mine.data(), size,
                         MPI_BYTE, 0, native(), request);
  });
  return mine;
}

std::vector<std::string> Comm::gather_bytes(const std::string& mine, bool to_all) {
  const int size = narrow<int>(mine.size());
  std::vector<int> sizes(ranks());
  barrier();
  complete([&](MPI_Request* request) {
    return MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, native(), request);
  });
  const std::vector<int> offsets = offsets_of(sizes);
  const bool receives = to_all || is_root();
  std::string joined(receives ? static_cast<std::size_t>(offsets.back()) : 0, '\0');
  complete([&](MPI_Request* request) {
    return to_all ? MPI_Iallgatherv(mine.data(), size, MPI_BYTE, joined.data(), sizes.data(),
                                    offsets.data(), MPI_BYTE, native(), request)
                  : MPI_Igatherv(mine.data(), size, MPI_BYTE, joined.data(), sizes.data(),
                                 offsets.data(), MPI_BYTE, 0, native(), request);
  });
  std::vector<std::string> parts;
  for (std::size_t from = 0; receives && from < ranks(); ++from) {
    parts.emplace_back(joined.begin() + offsets[from], joined.begin() + offsets[from + 1]);
  }
  return parts;
}

}  // namespace rankfold
