// The collectives for small control data. Each is a status allreduce and then MPI's non-blocking
// form, so that a waiting rank can give up its core.

#include "rankfold/comm/public/comm.h"

#include <boost/mpi/communicator.hpp>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold {

using namespace detail;

namespace {

// Where each part starts, and then the total.
std::vector<int> offsets_of(const std::vector<int>& sizes) {
  std::vector<int> offsets{0};
  for (const int size : sizes) offsets.push_back(narrow<int>(std::int64_t{offsets.back()} + size));
  return offsets;
}

void reduce_each(Comm& comm, const char* name, std::span<std::uint64_t> values, MPI_Op operation) {
  const auto [most, inverse_of_least] =
      comm.agreement().allreduce_status(name, {values.size(), ~values.size()});
  require(most == ~inverse_of_least, "all ranks give as many values");
  complete([&](MPI_Request* request) {
    return MPI_Iallreduce(MPI_IN_PLACE, values.data(), narrow<int>(values.size()), MPI_UINT64_T,
                          operation, comm.native(), request);
  });
}

}  // namespace

Comm::Comm(MPI_Comm parent)
    : ranks_(std::make_unique<boost::mpi::communicator>(parent, boost::mpi::comm_duplicate)),
      rank_(ranks_->rank()),
      size_(ranks_->size()),
      agreement_(std::make_unique<Agreement>(*this)) {}

Comm::~Comm() = default;

MPI_Comm Comm::native() const { return *ranks_; }

void Comm::poll() { agreement_->poll(); }

void Comm::abort_after(double seconds) { agreement_->abort_timeout = Agreement::Seconds(seconds); }

void Comm::barrier() { agreement_->allreduce_status("barrier()"); }

bool Comm::any(bool mine) {
  return agreement_->allreduce_status("any()", {mine ? 1U : 0U})[0] != 0;
}

std::uint64_t Comm::max(std::uint64_t mine) {
  return agreement_->allreduce_status("max()", {mine})[0];
}

std::uint64_t Comm::min(std::uint64_t mine) {
  return ~agreement_->allreduce_status("min()", {~mine})[0];
}

std::uint64_t Comm::sum(std::uint64_t mine) {
  sum({&mine, 1});
  return mine;
}

void Comm::sum(std::span<std::uint64_t> values) { reduce_each(*this, "sum()", values, MPI_SUM); }

void Comm::max(std::span<std::uint64_t> values) { reduce_each(*this, "max()", values, MPI_MAX); }

void Comm::bitwise_or(std::span<std::uint64_t> values) {
  reduce_each(*this, "bitwise_or()", values, MPI_BOR);
}

std::uint64_t Comm::sum_before(std::uint64_t mine) {
  std::uint64_t through_mine = 0;
  agreement_->allreduce_status("sum_before()");
  complete([&](MPI_Request* request) {
    return MPI_Iscan(&mine, &through_mine, 1, MPI_UINT64_T, MPI_SUM, native(), request);
  });
  return through_mine - mine;
}

std::string Comm::broadcast_bytes(std::string bytes) {
  bytes.resize(agreement_->allreduce_status("broadcast()", {bytes.size()})[0]);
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
  require(!is_root() || parts.size() == ranks(), "there is a value for each rank");
  agreement_->allreduce_status("scatter()");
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

Comm::Gathered Comm::gather_bytes(std::string_view mine, bool to_all) {
  const int size = narrow<int>(mine.size());
  std::vector<int> sizes(to_all || is_root() ? ranks() : 0);
  agreement_->allreduce_status(to_all ? "all_gather()" : "gather()");
  complete([&](MPI_Request* request) {
    return to_all ? MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, native(), request)
                  : MPI_Igather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, native(), request);
  });
  Gathered all{"", offsets_of(sizes)};
  all.bytes.resize(static_cast<std::size_t>(all.starts.back()));
  complete([&](MPI_Request* request) {
    return to_all ? MPI_Iallgatherv(mine.data(), size, MPI_BYTE, all.bytes.data(), sizes.data(),
                                    all.starts.data(), MPI_BYTE, native(), request)
                  : MPI_Igatherv(mine.data(), size, MPI_BYTE, all.bytes.data(), sizes.data(),
                                 all.starts.data(), MPI_BYTE, 0, native(), request);
  });
  all.starts.pop_back();
  return all;
}

}  // namespace rankfold
