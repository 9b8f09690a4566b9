#pragma once

// Thousands of ranks on one machine. Each is a thread that runs the real library, and this program
// defines the MPI functions that the library calls. They move the bytes in memory and count them.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace scale {

struct RankCounts {
  std::uint64_t collectives = 0;
  std::uint64_t messages = 0;        // sent; log P for a small collective
  std::uint64_t point_to_point = 0;  // of those, the ones outside collectives
  std::uint64_t most_peers = 0;      // in one exchange
  std::uint64_t bytes_out = 0;
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_between_nodes = 0;  // sent
  std::int64_t peak_heap_bytes = 0;
  double cpu_seconds = 0;
};

// Runs `rank_main` on each rank.
std::vector<RankCounts> run_ranks(int ranks, int ranks_on_node,
                                  const std::function<void(int)>& rank_main);

// What this thread has allocated and not freed, and the most that it has been.
struct Heap {
  std::int64_t bytes = 0;
  std::int64_t peak = 0;
  bool is_counted = false;
};
Heap& own_heap();

}  // namespace scale
