// Finds a rank's default memory budget from the limits of Slurm, cgroups, the process and the node.

#include "rankfold/memory/budget.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/comm/launch/launcher.h"

namespace rankfold::detail {
namespace {

constexpr std::uint64_t unlimited = UINT64_MAX;

// Slurm counts in mebibytes, and 0 means all of the node.
std::uint64_t slurm_share(std::size_t ranks_on_node) {
  if (const std::uint64_t per_node = number_in_environment("SLURM_MEM_PER_NODE"); per_node > 0) {
    return per_node * mib / ranks_on_node;
  }
  const std::uint64_t per_cpu = number_in_environment("SLURM_MEM_PER_CPU") * mib;
  if (per_cpu == 0) return unlimited;
  const std::uint64_t per_task =
      per_cpu * std::max<std::uint64_t>(1, number_in_environment("SLURM_CPUS_PER_TASK"));
  const std::uint64_t of_node = per_cpu * number_in_environment("SLURM_CPUS_ON_NODE");
  if (of_node == 0) return per_task;
  // Ranks that srun has not started share what the job has here, however many they are.
  return std::min(is_slurm_task() ? per_task : unlimited, of_node / ranks_on_node);
}

// A limit on any ancestor applies too.
std::uint64_t cgroup_limit(const std::string& root) {
  std::uint64_t least = unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    std::string_view rest = line;
    take_until(rest, ":");
    const std::string_view controllers = take_until(rest, ":");
    if (!controllers.empty() && std::ranges::count(split(controllers, ","), "memory") == 0)
      continue;
    const std::string mount =
        root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    for (std::filesystem::path group = rest;; group = group.parent_path()) {
      for (const char* file : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
        std::uint64_t limit = 0;
        if (std::ifstream(mount + group.string() + file) >> limit) least = std::min(least, limit);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

std::uint64_t available_on_node(const std::string& root) {
  std::ifstream info(root + "/proc/meminfo");
  for (std::string word; info >> word;) {
    if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && info >> kibibytes)
      return kibibytes * kib;
  }
  return 2 * gib;
}

// Mappings that are never touched count against these, hence the half.
std::uint64_t process_limit() {
  constexpr std::uint64_t mapped_by_libraries = 512 * mib;
  std::uint64_t least = unlimited;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      least = std::min(
          least,
          (std::max<std::uint64_t>(limit.rlim_cur, mapped_by_libraries) - mapped_by_libraries) / 2);
    }
  }
  return least;
}

}  // namespace

MemoryShare memory_share(std::size_t ranks_on_node, const std::string& root) {
  return std::min<MemoryShare>({{slurm_share(ranks_on_node), "Slurm's allocation"},
                                {cgroup_limit(root) / ranks_on_node, "the cgroup's limit"},
                                {process_limit(), "ulimit"},
                                {available_on_node(root) / ranks_on_node, "the free memory"}});
}

std::size_t default_budget(const MemoryShare& share, std::size_t ranks) {
  constexpr std::uint64_t overhead = 64 * mib;  // MPI and the program itself
  const std::size_t least = smallest_budget(ranks);
  if (share.bytes < least + overhead) {
    throw Error(fmt::format(
        "{} leaves a rank {}, and it needs {}; ask for more memory, or put fewer ranks on a node",
        share.source, show_size(share.bytes), show_size(least + overhead)));
  }
  // The rest is for child processes and the page cache.
  return std::max<std::size_t>(least, (share.bytes - overhead) / 10 * 7);
}

}  // namespace rankfold::detail
