#include "rankfold/comm/comm.h"

#include <boost/mpi/collectives/all_gather.hpp>
#include <boost/mpi/collectives/all_reduce.hpp>
#include <boost/mpi/collectives/all_to_all.hpp>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/collectives/scan.hpp>
#include <numeric>

#include "rankfold/base/numbers.h"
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

Comm::Comm(MPI_Comm parent)
    : state_(std::make_unique<State>(parent)),
      rank_(state_->ranks.rank()),
      size_(state_->ranks.size()) {}

Comm::~Comm() { state_->clean_up(); }

MPI_Comm Comm::native() const { return state_->ranks; }

void Comm::last_barrier() { state_->ranks.barrier(); }

std::uint64_t Comm::max(std::uint64_t mine) {
  open_vote({mine, 0});
  return await_vote()[0];
}

std::uint64_t Comm::sum(std::uint64_t mine) {
  sum({&mine, 1});
  return mine;
}

void Comm::sum(std::span<std::uint64_t> values) {
  // Boost's in-place form is undefined behaviour.
  const std::vector<std::uint64_t> mine(values.begin(), values.end());
  barrier();
  boost::mpi::all_reduce(state_->ranks, mine.data(), narrow<int>(mine.size()), values.data(),
                         std::plus<std::uint64_t>());
}

std::uint64_t Comm::sum_before(std::uint64_t mine) {
  barrier();
  return boost::mpi::scan(state_->ranks, mine, std::plus<std::uint64_t>()) - mine;
}

std::vector<std::uint64_t> Comm::all_to_all(const std::vector<std::uint64_t>& one_for_each) {
  std::vector<std::uint64_t> received(ranks());
  barrier();
  boost::mpi::all_to_all(state_->ranks, one_for_each.data(), received.data());
  return received;
}

int Comm::ranks_on_this_node() {
  barrier();
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  return boost::mpi::communicator(node, boost::mpi::comm_take_ownership).size();
}

std::string Comm::broadcast_bytes(std::string bytes) {
  bytes.resize(max(bytes.size()));
  boost::mpi::broadcast(state_->ranks, bytes.data(), narrow<int>(bytes.size()), 0);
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
  check_mpi(MPI_Scatter(sizes.data(), 1, MPI_INT, &size, 1, MPI_INT, 0, native()));
  std::string mine(static_cast<std::size_t>(size), '\0');
  check_mpi(MPI_Scatterv(joined.data(), sizes.data(), offsets.data(), MPI_BYTE, mine.data(), size,
                         MPI_BYTE, 0, native()));
  return mine;
}

std::vector<std::string> Comm::gather_bytes(const std::string& mine, bool to_all) {
  const int size = narrow<int>(mine.size());
  std::vector<int> sizes(ranks());
  barrier();
  boost::mpi::all_gather(state_->ranks, size, sizes.data());
  const std::vector<int> offsets = offsets_of(sizes);
  const bool receives = to_all || is_root();
  std::string joined(receives ? static_cast<std::size_t>(offsets.back()) : 0, '\0');
  check_mpi(to_all ? MPI_Allgatherv(mine.data(), size, MPI_BYTE, joined.data(), sizes.data(),
                                    offsets.data(), MPI_BYTE, native())
                   : MPI_Gatherv(mine.data(), size, MPI_BYTE, joined.data(), sizes.data(),
                                 offsets.data(), MPI_BYTE, 0, native()));
  std::vector<std::string> parts;
  for (std::size_t from = 0; receives && from < ranks(); ++from) {
    parts.emplace_back(joined.begin() + offsets[from], joined.begin() + offsets[from + 1]);
  }
  return parts;
}

}  // namespace rankfold
