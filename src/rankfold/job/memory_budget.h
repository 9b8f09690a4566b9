#pragma once

#include <cstdint>
#include <string>

#include "rankfold/base/numbers.h"

namespace rankfold {

constexpr std::size_t smallest_budget(std::size_t ranks) { return 24 * mib + 64 * kib * ranks; }

// A rank's safe share of the least that Slurm, the cgroups, the process limits and the node allow.
// /proc and /sys are looked for under `root`.
std::size_t default_budget(std::size_t ranks_on_node, const std::string& root = "");

}  // namespace rankfold
