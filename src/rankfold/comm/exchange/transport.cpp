#include "rankfold/comm/exchange/transport.h"

#include <bit>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/require.h"
#include "rankfold/comm/mpi_calls.h"

namespace rankfold::detail {
namespace {

MPI_Datatype type_of_size(std::size_t bytes) {
  require(std::has_single_bit(bytes) && bytes <= 8, "an element has 1, 2, 4 or 8 bytes");
  if (bytes <= 2) return bytes == 1 ? MPI_BYTE : MPI_UINT16_T;
  return bytes == 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

}  // namespace

Spans::Spans(const std::vector<std::uint64_t>& sizes) {
  for (const std::uint64_t size : sizes) add(total, size);
}

void Spans::add(std::uint64_t offset, std::uint64_t count) {
  offsets.push_back(narrow<int>(offset));
  counts.push_back(narrow<int>(count));
  total += count;
}

void start_transfer(MPI_Comm peers, const void* from, const Spans& sent, void* to,
                    const Spans& received, std::size_t element_bytes, MPI_Request& request) {
  MPI_Datatype type = type_of_size(element_bytes);
  check_mpi(MPI_Ialltoallv(from, sent.counts.data(), sent.offsets.data(), type, to,
                           received.counts.data(), received.offsets.data(), type, peers, &request));
}

void transfer(MPI_Comm peers, const void* from, const Spans& sent, void* to, const Spans& received,
              std::size_t element_bytes) {
  complete([&](MPI_Request* request) {
    start_transfer(peers, from, sent, to, received, element_bytes, *request);
    return MPI_SUCCESS;
  });
}

}  // namespace rankfold::detail
