#include <algorithm>

#include "rankfold/input/input_plan.h"
#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

// Files named .gz are single streams, and those named .bz2 have blocks.
Plan plan_for(const std::vector<InputFile>& files, std::size_t ranks, Cutting cutting = {}) {
  std::map<std::size_t, Packing> packings;
  for (const std::size_t place : files_to_probe(files, ranks, cutting)) {
    const std::string& path = files[place].path;
    packings[place] = {path.find('.') == std::string::npos, path.ends_with(".bz2") ? 100'000U : 0U};
  }
  return plan_lots(files, ranks, cutting, packings);
}

}  // namespace

TEST_CASE("lots cover each file once, in order") {
  Random random(4);
  for (int round = 0; round < 300; ++round) {
    std::vector<InputFile> files;
    for (std::size_t left = random.below(12); left > 0; --left) {
      files.push_back({std::to_string(left) + std::array{".gz", ".bz2", "", ""}[random.below(4)],
                       random.below(1U << random.below(26))});
    }
    const std::size_t ranks = 1 + random.below(9);
    const Plan plan = plan_for(files, ranks, {round % 3 == 0 ? 500000U : 0U, round % 6 == 0});
    std::size_t file = 0;
    std::uint64_t offset = 0;
    std::uint32_t next_shard = 0;
    std::uint32_t next_segment = 0;
    for (const Lot& lot : plan.lots) {
      CHECK((lot.first_shard == next_shard && lot.segment == next_segment && lot.team <= ranks));
      for (; next_shard < lot.first_shard + lot.shards; ++next_shard) {
        const Shard& shard = plan.shards.at(next_shard);
        REQUIRE(shard.file.path == files.at(file).path);
        CHECK(shard.begin == offset);
        CHECK((shard.file.path.find('.') == std::string::npos || !shard.is_followed()));
        offset = shard.is_followed() ? shard.end : 0;
        if (!shard.is_followed()) ++file;
      }
      next_segment += lot.segments;
    }
    CHECK(file == files.size());
  }
}

TEST_CASE("lots are a small part of a rank's share, from one huge file or 100,000 small ones") {
  const std::vector<InputFile> huge{{"huge", 1'000'000'000'000}};
  const std::vector<InputFile> small(100'000, {"small", 900'000});
  for (const auto& files : {huge, small}) {
    const Plan plan = plan_for(files, 1000);
    const std::uint64_t share = files.size() * files[0].bytes / 1000;
    CHECK(std::ranges::max(plan.lots, {}, &Lot::bytes).bytes <= share / 5);
    CHECK(plan.lots.back().bytes <= share / 30);
    CHECK(plan.lots.size() <= 40'000);
    CHECK(files_to_probe(files, 1000, {}).size() <= 1);
  }
}

TEST_CASE("a large packed file gets a team for its share of the work") {
  const Plan plan = plan_for({{"a.gz", 3'000'000}, {"b.gz", 5'000'000}, {"c.gz", 10'000}}, 8);
  REQUIRE(plan.lots.size() == 3);
  CHECK((plan.lots[0].team == 2 && plan.lots[1].team == 5 && plan.lots[2].team == 1));
  CHECK(plan_for({{"a.bz2", 3'000'000}}, 4).lots.at(0).segments == 30);
  CHECK(plan_for({{"a.gz", 3'000'000}}, 4, {.shard_bytes = 1000, .are_tasks = true})
            .lots.at(0)
            .team == 1);
}
