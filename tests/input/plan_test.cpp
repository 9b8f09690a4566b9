#include "rankfold/input/plan.h"

#include <algorithm>
#include <map>

#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

bool unless_gzip(const InputFile& file) { return !file.path.ends_with(".gz"); }

std::vector<std::uint64_t> bytes_by_rank(const Plan& plan) {
  std::vector<std::uint64_t> totals;
  for (const auto& shards : plan.shards) {
    totals.push_back(0);
    for (const Shard& shard : shards) totals.back() += shard.end - shard.begin;
  }
  return totals;
}

}  // namespace

TEST_CASE("shards cover each file once, in order") {
  Random random(4);
  for (int round = 0; round < 300; ++round) {
    std::vector<InputFile> files;
    for (std::size_t left = random.below(12); left > 0; --left) {
      files.push_back({std::to_string(left) + (random.below(3) == 0 ? ".gz" : ""),
                       random.below(1U << random.below(22))});
    }
    std::map<std::uint32_t, Shard> in_order;
    for (const auto& shards :
         plan_shards(files, 1 + random.below(9), {round % 3 == 0 ? 50000U : 0U, round % 6 == 0},
                     unless_gzip)
             .shards) {
      for (const Shard& shard : shards) CHECK(in_order.emplace(shard.index, shard).second);
    }
    std::size_t file = 0;
    std::uint64_t offset = 0;
    for (const auto& [index, shard] : in_order) {
      REQUIRE(shard.file.path == files.at(file).path);
      CHECK(shard.begin == offset);
      CHECK((unless_gzip(shard.file) || shard.is_whole_file()));
      offset = shard.end == shard.file.bytes ? 0 : shard.end;
      if (shard.end == shard.file.bytes) ++file;
    }
    CHECK(file == files.size());
  }
}

TEST_CASE("ranks get equal bytes from one huge file or from 100,000 small ones") {
  for (const auto& files : {std::vector<InputFile>{{"huge", 1'000'000'000'000}},
                            std::vector<InputFile>(100'000, {"small", 900})}) {
    std::size_t opened = 0;
    const auto totals =
        bytes_by_rank(plan_shards(files, 1000, {}, [&](const InputFile&) { return ++opened > 0; }));
    const auto [least, most] = std::minmax_element(totals.begin(), totals.end());
    CHECK(*most - *least <= *most / 40);
    CHECK(opened <= 1);
  }
}

TEST_CASE("files that cannot be cut go largest first") {
  const std::vector<InputFile> files{{"a.gz", 3'000'000}, {"b.gz", 4'000'000}, {"c.gz", 7'000'000}};
  CHECK(bytes_by_rank(plan_shards(files, 2, {}, unless_gzip)) ==
        std::vector<std::uint64_t>{7'000'000, 7'000'000});
  CHECK(plan_shards(files, 2, {}, unless_gzip).idle_ranks == 0);
  CHECK(plan_shards({files[0]}, 4, {}, unless_gzip).idle_ranks == 3);
}
