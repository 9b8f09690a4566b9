#pragma once

// The one way in which bulk data travels between ranks. ExchangePhase and ExchangePattern are built
// on it.

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace rankfold::detail {

// Where in an array each peer's elements lie.
struct Spans {
  Spans() = default;
  explicit Spans(const std::vector<std::uint64_t>& sizes);  // end to end
  void add(std::uint64_t offset, std::uint64_t count);      // the next peer's

  std::vector<int> counts;
  std::vector<int> offsets;
  std::size_t total = 0;
};

// Collective among `peers`, after a status allreduce. Everything must outlive the request.
void start_transfer(MPI_Comm peers, const void* from, const Spans& sent, void* to,
                    const Spans& received, std::size_t element_bytes, MPI_Request& request);
void transfer(MPI_Comm peers, const void* from, const Spans& sent, void* to, const Spans& received,
              std::size_t element_bytes);

}  // namespace rankfold::detail
