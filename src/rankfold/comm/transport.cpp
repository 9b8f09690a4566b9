#include "rankfold/comm/transport.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold::detail {
namespace {

class ElementType : Immovable {
 public:
  explicit ElementType(std::size_t bytes) {
    check_mpi(MPI_Type_contiguous(narrow<int>(bytes), MPI_BYTE, &type_));
    check_mpi(MPI_Type_commit(&type_));
  }
  ~ElementType() { MPI_Type_free(&type_); }
  MPI_Datatype get() const { return type_; }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

}  // namespace

Spans::Spans(const std::vector<std::uint64_t>& sizes) {
  for (const std::uint64_t size : sizes) add(total, size);
}

void Spans::add(std::uint64_t offset, std::uint64_t count) {
  offsets.push_back(narrow<int>(offset));
  counts.push_back(narrow<int>(count));
  total += count;
}

std::vector<std::uint64_t> swap_counts(Comm& comm, const std::vector<std::uint64_t>& one_for_each) {
  require(one_for_each.size() == comm.ranks(), "there is a count for each rank");
  std::vector<std::uint64_t> received(comm.ranks());
  comm.agreement().vote("swapping counts");
  complete([&](MPI_Request* request) {
    return MPI_Ialltoall(one_for_each.data(), 1, MPI_UINT64_T, received.data(), 1, MPI_UINT64_T,
                         comm.native(), request);
  });
  return received;
}

void transfer(Comm& comm, const void* from, const Spans& sent, void* to, const Spans& received,
              std::size_t element_bytes) {
  require(sent.counts.size() == comm.ranks() && received.counts.size() == comm.ranks(),
          "there is a span for each rank");
  const ElementType type(element_bytes);
  comm.agreement().vote("a transfer");
  complete([&](MPI_Request* request) {
    return MPI_Ialltoallv(from, sent.counts.data(), sent.offsets.data(), type.get(), to,
                          received.counts.data(), received.offsets.data(), type.get(),
                          comm.native(), request);
  });
}

}  // namespace rankfold::detail
