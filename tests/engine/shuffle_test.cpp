#include "rankfold/engine/shuffle.h"

#include "support/engine.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("a shuffle delivers whole items, in order from each rank, however uneven the ranks",
          "[ranks]") {
  on_ranks([](Ranks& ranks) {
    // Rank 1 sends nothing, and some items exceed a round.
    const auto for_each_item = [&](std::size_t from, auto visit) {
      Random random(from);
      for (std::size_t i = 0; i < (from == 1 ? 0 : 500 * (from + 1)); ++i) {
        const std::size_t to = random.below(ranks.comm.ranks());
        visit(to, random.text(i % 200 == 0 ? 9000 : 30, "abc"));
      }
    };
    const auto own = static_cast<std::size_t>(ranks.comm.rank());
    std::vector<std::vector<std::string>> expected(ranks.comm.ranks());
    for (std::size_t from = 0; from < expected.size(); ++from) {
      for_each_item(from, [&](std::size_t to, const std::string& item) {
        if (to == own) expected[from].push_back(item);
      });
    }
    for (const std::size_t round : {100U, 4000U, 0U}) {
      ranks.settings.round_bytes = round;
      std::vector<std::vector<std::string>> found(expected.size());
      with_engine(ranks, 4 * mib, [&](Engine& engine) {
        Shuffle shuffle(engine, [&](std::string_view items) {
          for_each_pair(items, [&](const EncodedPair& item) {
            found.at(std::stoul(std::string(item.key))).emplace_back(item.value);
          });
        });
        for_each_item(own, [&](std::size_t to, const std::string& item) {
          shuffle.add(to, [&](Bytes& out) { append_raw_pair(out, std::to_string(own), item); });
        });
        shuffle.finish();
        CHECK_THROWS_AS(shuffle.add(0, [](Bytes&) {}), std::exception);
      });
      CHECK((found == expected));
    }
  });
}
