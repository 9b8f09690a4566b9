#pragma once

// The one way in which bulk data travels between ranks. ChunkExchange and Route are built on it.
// Both functions are collective.

#include <cstdint>
#include <vector>

#include "rankfold/comm/public/comm.h"

namespace rankfold::detail {

// Where in an array each rank's elements lie.
struct Spans {
  Spans() = default;
  explicit Spans(const std::vector<std::uint64_t>& sizes);  // end to end
  void add(std::uint64_t offset, std::uint64_t count);      // the next rank's

  std::vector<int> counts;
  std::vector<int> offsets;
  std::size_t total = 0;
};

// Gives each rank its number, and returns what each rank had for this one.
std::vector<std::uint64_t> swap_counts(Comm& comm, const std::vector<std::uint64_t>& one_for_each);

void transfer(Comm& comm, const void* from, const Spans& sent, void* to, const Spans& received,
              std::size_t element_bytes);

}  // namespace rankfold::detail
