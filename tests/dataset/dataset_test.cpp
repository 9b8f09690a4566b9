// Each operation against a std::map or std::stable_sort, with tiny shards, rounds and budgets.

#include <fmt/format.h>

#include <boost/serialization/access.hpp>
#include <map>
#include <set>

#include "support/random.h"
#include "support/ranks.h"

using namespace rankfold;

namespace {

using Pair = std::pair<std::string, int>;
using Pairs = std::vector<Pair>;

const auto parse = [](std::string_view line, auto& emit) {
  const std::string_view key = take_until(line, " ");
  emit(key, *parse_exactly<int>(line));
};

Dataset<std::string, int> read_pairs(Job& job) { return job.lines().map<std::string, int>(parse); }

// The last case of each run is large enough to spill.
void for_random_pairs(FunctionRef<void(Ranks&, const Pairs&)> test) {
  on_ranks([&](Ranks& ranks) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const bool large = seed == 5;
      Pairs pairs(large ? 30000 : random.below(1 + 60 * seed));
      std::vector<std::string> files(3);
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        const std::string stem = random.below(4) == 0 ? "a-key-too-long-for-a-slot-" : "";
        pairs[i] = {stem + random.text(large ? 12 : 3, "ab\1\xe9"),
                    static_cast<int>(random.below(41)) - 20};
        files[3 * i / pairs.size()] += fmt::format("{} {}\n", pairs[i].first, pairs[i].second);
      }
      ranks.set_inputs(files);
      ranks.settings.memory = large ? 400 * kib : 4 * mib;
      ranks.settings.shard_bytes = seed % 2 == 0 ? 0 : 1 + random.below(large ? 90000 : 90);
      ranks.settings.round_bytes = large ? 4000 : 16 + random.below(200);
      test(ranks, pairs);
    }
  });
}

template <class Sequence>
std::string as_text(const Sequence& pairs) {
  std::string text;
  for (const auto& [key, value] : pairs) text += fmt::format("{}\t{}\n", key, value);
  return text;
}

class Seen {
 public:
  Seen() = default;
  explicit Seen(int value) : seen_{{value, 1}}, text_(40, 'x') {}
  void absorb(const Seen& other) {
    for (const auto& [value, count] : other.seen_) seen_[value] += count;
  }
  std::size_t different() const { return seen_.size(); }

 private:
  friend class boost::serialization::access;
  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& BOOST_SERIALIZATION_NVP(seen_) & text_;
  }
  std::map<int, int> seen_;
  std::string text_;
};

}  // namespace

TEST_CASE("map keeps input order, and broadcast gives it to all", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Pairs& pairs) {
    CHECK((ranks.run([](Job& job) { read_pairs(job).write(job.output(), "head\n"); }) ==
           "head\n" + as_text(pairs)));
    if (pairs.size() < 1000)
      ranks.run([&](Job& job) { CHECK(read_pairs(job).broadcast() == pairs); });
  });
}

TEST_CASE("map_reduce with and without combining", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Pairs& pairs) {
    std::map<std::string, int> sums;
    for (const auto& [key, value] : pairs) sums[key] += value;
    for (const Combining combining : {Combining::in_mapper, Combining::none}) {
      const auto sum = [&](Job& job) {
        job.lines().map_reduce<std::string, int>(parse, std::plus{}, combining).write(job.output());
      };
      CHECK((ranks.run(sum) == as_text(sums)));
    }
  });
}

TEST_CASE("a value type of the user's own, chained into a second stage", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Pairs& pairs) {
    std::map<std::string, std::set<int>> values;
    for (const auto& [key, value] : pairs) values[key].insert(value);
    std::map<std::size_t, int> histogram;
    for (const auto& entry : values) ++histogram[entry.second.size()];
    const auto job_body = [](Job& job) {
      job.lines()
          .map_reduce<std::string, Seen>(parse,
                                         [](Seen& total, const Seen& more) { total.absorb(more); })
          .map_reduce<std::size_t, int>(
              [](const std::string&, const Seen& tally, auto& emit) { emit(tally.different(), 1); },
              std::plus{})
          .write(job.output());
    };
    CHECK((ranks.run(job_body) == as_text(histogram)));
  });
}

TEST_CASE("groups have their values in input order or sorted, and obey a partitioner", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Pairs& pairs) {
    const auto partition = [](const std::string& key) {
      return static_cast<std::uint32_t>(key.size() % 4);
    };
    for (const int mode : {0, 1, 2}) {
      const Grouping<std::string> grouping{mode == 1, mode == 2 ? +partition : nullptr};
      Pairs expected = pairs;
      std::stable_sort(expected.begin(), expected.end(), [&](const Pair& a, const Pair& b) {
        if (mode == 2 && partition(a.first) != partition(b.first))
          return partition(a.first) < partition(b.first);
        return mode == 1 ? a < b : a.first < b.first;
      });
      const auto list = [](const std::string& key, auto& values, auto& emit) {
        for (const int value : values) emit(key, value);
      };
      const auto body = [&](Job& job) {
        job.lines()
            .group<std::string, int>(parse, grouping)
            .reduce<std::string, int>(list)
            .write(job.output());
      };
      CHECK((ranks.run(body) == as_text(expected)));
    }
  });
}

TEST_CASE("sorts are stable, and top is their start", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Pairs& pairs) {
    const auto by_value = [](const std::string&, int value) { return Descending{value}; };
    Pairs expected = pairs;
    std::stable_sort(expected.begin(), expected.end(),
                     [](const Pair& a, const Pair& b) { return a.second > b.second; });
    CHECK((ranks.run([&](Job& job) { read_pairs(job).sort_by(by_value).write(job.output()); }) ==
           as_text(expected)));
    for (const std::size_t count : {100U, 7U, 0U}) {
      expected.resize(std::min(expected.size(), count));
      CHECK(ranks.run([&](Job& job) {
        read_pairs(job).top(count, by_value).write(job.output());
      }) == as_text(expected));
    }
  });
}

TEST_CASE("joins pair every partner", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Pairs& pairs) {
    std::map<std::string, std::pair<std::vector<int>, std::vector<int>>> sides;
    for (const auto& [key, value] : pairs) {
      sides[key].first.push_back(value);
      if (value == 20 || (pairs.size() < 1000 && value > 0)) sides[key].second.push_back(value);
    }
    std::string inner;
    std::string outer;
    for (const auto& [key, values] : sides) {
      for (const int left : values.first) {
        if (values.second.empty()) outer += fmt::format("{}\t{}\t\n", key, left);
        for (const int right : values.second) {
          inner += fmt::format("{}\t{}\t{}\n", key, left, right);
          outer += fmt::format("{}\t{}\t{}\n", key, left, right);
        }
      }
    }
    for (const bool keep_lonely : {false, true}) {
      const auto body = [&](Job& job) {
        const auto all = read_pairs(job);
        const auto some =
            all.map<std::string, int>([&](const std::string& key, int value, auto& emit) {
              if (value == 20 || (pairs.size() < 1000 && value > 0)) emit(key, value);
            });
        keep_lonely ? all.left_join(some).write(job.output()) : all.join(some).write(job.output());
      };
      CHECK((ranks.run(body) == (keep_lonely ? outer : inner)));
    }
  });
}

TEST_CASE("a huge value and a crowded key arrive whole through small rounds", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    std::string text = "big " + std::string(mib, 'b') + "\n";
    for (int i = 0; i < 3000; ++i) text += fmt::format("many {:0100}\n", i);
    ranks.set_inputs({text});
    ranks.settings.memory = 32 * mib;
    ranks.settings.round_bytes = 4 * kib;
    const auto body = [](Job& job) {
      const auto cut = [](std::string_view line, auto& emit) {
        const std::string_view key = take_until(line, " ");
        emit(key, line);
      };
      const auto rejoin = [](const std::string& key, auto& values, auto& emit) {
        for (const std::string& value : values) emit(fmt::format("{} {}", key, value));
      };
      job.lines()
          .group<std::string, std::string>(cut,
                                           {.partition = [](const std::string&) { return 1U; }})
          .reduce<std::string>(rejoin)
          .write(job.output());
    };
    CHECK((ranks.run(body) == text));
  });
}

TEST_CASE("counters and exact sums do not depend on the ranks", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    ranks.set_inputs({"1e16\n1\n1\n-1e16\n0.5\n"});
    const auto body = [](Job& job) {
      std::uint64_t& seen = job.counter("seen");
      const auto add = [&](std::string_view line, auto& emit) {
        ++seen;
        emit(Nothing{}, *parse_exactly<double>(line));
      };
      job.lines().map_reduce<Nothing, ExactSum>(add, std::plus{}).write(job.output());
      CHECK(job.total("seen") == 5);
    };
    CHECK(ranks.run(body) == "2.5\n");
  });
}
