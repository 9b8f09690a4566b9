#pragma once

#include <cstdint>
#include <string>

#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

constexpr std::size_t smallest_budget(std::size_t ranks) { return 24 * mib + 64 * kib * ranks; }

struct MemoryShare {
  std::uint64_t bytes;
  std::string_view source;  // for messages

  bool operator<(const MemoryShare& other) const { return bytes < other.bytes; }
};

// A rank's share of the least that Slurm, the cgroups, the process limits and the node allow.
// /proc and /sys are looked for under `root`.
MemoryShare memory_share(std::size_t ranks_on_node, const std::string& root = "");

// Throws if not even the smallest budget of a job on so many ranks fits.
std::size_t default_budget(const MemoryShare& share, std::size_t ranks);

}  // namespace rankfold::detail
