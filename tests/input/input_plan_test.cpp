#include "rankfold/input/input_plan.h"

#include <algorithm>

#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

// Files named .gz are single streams, and those named .bz2 have blocks.
InputPlan plan_for(const std::vector<InputFile>& files, std::size_t ranks,
                   SplitPolicy split_policy = {}) {
  std::map<std::size_t, FileCompression> compressions;
  for (const std::size_t place : files_to_probe(files, ranks, split_policy)) {
    const std::string& path = files[place].path;
    compressions[place] = {path.find('.') == std::string::npos,
                           path.ends_with(".bz2") ? 100'000U : 0U};
  }
  return plan_tasks(files, ranks, split_policy, compressions);
}

}  // namespace

TEST_CASE("tasks cover each file once, in order") {
  Random random(4);
  for (int round = 0; round < 300; ++round) {
    std::vector<InputFile> files;
    for (std::size_t left = random.below(12); left > 0; --left) {
      files.push_back({std::to_string(left) + std::array{".gz", ".bz2", "", ""}[random.below(4)],
                       random.below(1U << random.below(26))});
    }
    const std::size_t ranks = 1 + random.below(9);
    const InputPlan plan = plan_for(files, ranks, {round % 3 == 0 ? 500000U : 0U, round % 6 == 0});
    std::size_t file = 0;
    std::uint64_t offset = 0;
    std::uint32_t next_shard = 0;
    std::uint32_t next_segment = 0;
    for (const Task& task : plan.tasks) {
      CHECK((task.first_shard == next_shard && task.segment == next_segment &&
             task.readers <= ranks));
      for (; next_shard < task.first_shard + task.shards; ++next_shard) {
        const Shard& shard = plan.shards.at(next_shard);
        REQUIRE(shard.file.path == files.at(file).path);
        CHECK(shard.begin == offset);
        CHECK((shard.file.path.find('.') == std::string::npos || !shard.is_followed()));
        offset = shard.is_followed() ? shard.end : 0;
        if (!shard.is_followed()) ++file;
      }
      next_segment += task.segments;
    }
    CHECK(file == files.size());
  }
}

TEST_CASE("tasks are a small part of a rank's share, from one huge file or 100,000 small ones") {
  const std::vector<InputFile> huge{{"huge", 1'000'000'000'000}};
  const std::vector<InputFile> small(100'000, {"small", 900'000});
  for (const auto& files : {huge, small}) {
    const InputPlan plan = plan_for(files, 1000);
    const std::uint64_t share = files.size() * files[0].bytes / 1000;
    CHECK(std::ranges::max(plan.tasks, {}, &Task::bytes).bytes <= share / 5);
    CHECK(plan.tasks.back().bytes <= share / 30);
    CHECK(plan.tasks.size() <= 40'000);
    CHECK(files_to_probe(files, 1000, {}).size() <= 1);
  }
}

TEST_CASE("a large compressed file gets a reader group for its share of the work") {
  const InputPlan plan = plan_for({{"a.gz", 3'000'000}, {"b.gz", 5'000'000}, {"c.gz", 10'000}}, 8);
  REQUIRE(plan.tasks.size() == 3);
  CHECK((plan.tasks[0].readers == 2 && plan.tasks[1].readers == 5 && plan.tasks[2].readers == 1));
  CHECK(plan_for({{"a.bz2", 3'000'000}}, 4).tasks.at(0).segments == 30);
  CHECK(plan_for({{"a.gz", 3'000'000}}, 4, {.shard_bytes = 1000, .are_tasks = true})
            .tasks.at(0)
            .readers == 1);
}
