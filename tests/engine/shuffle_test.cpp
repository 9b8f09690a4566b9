#include "rankfold/engine/shuffle.h"

#include <numeric>

#include "rankfold/comm/exchange/exchange_pattern.h"
#include "support/engine.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("a shuffle delivers whole items, in order from each rank, however uneven the ranks",
          "[ranks]") {
  on_ranks({1, 2, 3, 5, 7}, [](Ranks& ranks) {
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
    for (const auto& [round, width] :
         {std::pair(100U, 0U), {4000, 0}, {0, 0}, {100, 2}, {4000, 3}, {0, 1}}) {
      ranks.settings.round_bytes = round;
      ranks.settings.grid_width = width;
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

TEST_CASE("an exchange pattern carries uneven arrays there and back, in one step or two",
          "[ranks]") {
  on_ranks({1, 2, 5, 7}, [](Ranks& ranks) {
    const auto between = [](std::uint64_t from, std::uint64_t to) {
      return std::vector<std::uint64_t>((3 * from + 5 * to) % 4, 100 * from + to);
    };
    const auto own = static_cast<std::uint64_t>(ranks.comm.rank());
    std::vector<std::uint64_t> counts;
    std::vector<std::uint64_t> sent;
    std::vector<std::uint64_t> expected;
    for (std::uint64_t peer = 0; peer < ranks.comm.ranks(); ++peer) {
      counts.push_back(between(own, peer).size());
      std::ranges::copy(between(own, peer), std::back_inserter(sent));
      std::ranges::copy(between(peer, own), std::back_inserter(expected));
    }
    // Ranks that are dealt round the nodes do not stand in order.
    std::vector<std::uint32_t> reversed(ranks.comm.ranks());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    for (std::size_t width = 0; width <= std::min<std::size_t>(4, reversed.size()); ++width) {
      const ExchangePattern route(
          ranks.comm, width == 0 ? nullptr : std::make_shared<Grid>(ranks.comm, reversed, width),
          counts);
      std::vector<std::uint64_t> scratch(route.scratch_elements());
      std::vector<std::uint64_t> arrived(route.arriving());
      std::vector<std::uint64_t> returned(route.departing());
      route.send(sent.data(), arrived.data(), scratch.data());
      route.reply(arrived.data(), returned.data(), scratch.data());
      CHECK((arrived == expected && returned == sent));
    }
  });
}
