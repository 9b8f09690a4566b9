#include "rankfold/memory/budget.h"

#include <filesystem>
#include <fstream>

#include "support/catch.h"

using namespace rankfold;
using namespace rankfold::detail;
namespace fs = std::filesystem;

TEST_CASE("the default budget is a share of the tightest limit") {
  std::string root = fs::temp_directory_path() / "rankfold-test-XXXXXX";
  REQUIRE(mkdtemp(root.data()) != nullptr);
  const auto put = [&](const std::string& path, const std::string& text) {
    fs::create_directories(fs::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  };
  const auto is_share_of = [&](std::size_t each) {
    const std::size_t budget = default_budget(memory_share(4, root), 4);
    return budget > each / 2 && budget + 64 * mib < each;
  };
  put("/proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable: 33554432 kB\n");
  CHECK(is_share_of(8 * gib));
  put("/proc/self/cgroup", "0::/job/step\n4:cpu,memory:/old\n");
  put("/sys/fs/cgroup/job/step/memory.max", "max\n");
  put("/sys/fs/cgroup/job/memory.max", "17179869184\n");
  CHECK(is_share_of(4 * gib));
  put("/sys/fs/cgroup/memory/old/memory.limit_in_bytes", "8589934592\n");
  CHECK(is_share_of(2 * gib));
  setenv("SLURM_MEM_PER_CPU", "512", 1);
  setenv("SLURM_CPUS_PER_TASK", "2", 1);
  CHECK(is_share_of(gib));
  unsetenv("SLURM_MEM_PER_CPU");
  setenv("SLURM_MEM_PER_NODE", "2048", 1);
  CHECK(is_share_of(512 * mib));
  unsetenv("SLURM_MEM_PER_NODE");
  fs::remove_all(root);
}
