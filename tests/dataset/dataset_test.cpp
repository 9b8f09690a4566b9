// Each operation against a std::map or std::stable_sort, with tiny shards, rounds and budgets.

#include <fmt/format.h>

#include <boost/serialization/access.hpp>
#include <map>
#include <set>

#include "support/samples.h"

namespace {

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
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    CHECK((ranks.run([](Job& job) { read_pairs(job).write(job.output(), "head\n"); }) ==
           "head\n" + as_text(pairs)));
    if (pairs.size() < 1000)
      CHECK(ranks.result_of([](Job& job) { return read_pairs(job).broadcast(); }) == pairs);
  });
}

TEST_CASE("map_reduce with and without combining", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    std::map<std::string, int> sums;
    for (const auto& [key, value] : pairs) sums[key] += value;
    for (const Combining combining : {Combining::in_mapper, Combining::none}) {
      const auto sum = [&](Job& job) {
        job.lines()
            .map_reduce<std::string, int>(parse_sample, std::plus{}, combining)
            .write(job.output());
      };
      CHECK((ranks.run(sum) == as_text(sums)));
    }
  });
}

TEST_CASE("a value type of the user's own, chained into a second stage", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    std::map<std::string, std::set<int>> values;
    for (const auto& [key, value] : pairs) values[key].insert(value);
    std::map<std::size_t, int> histogram;
    for (const auto& entry : values) ++histogram[entry.second.size()];
    const auto job_body = [](Job& job) {
      job.lines()
          .map_reduce<std::string, Seen>(parse_sample,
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
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    const auto partition = [](const std::string& key) {
      return static_cast<std::uint32_t>(key.size() % 4);
    };
    for (const int mode : {0, 1, 2}) {
      const Grouping<std::string> grouping{mode == 1, mode == 2 ? +partition : nullptr};
      Samples expected = pairs;
      std::stable_sort(expected.begin(), expected.end(), [&](const Sample& a, const Sample& b) {
        if (mode == 2 && partition(a.first) != partition(b.first))
          return partition(a.first) < partition(b.first);
        return mode == 1 ? a < b : a.first < b.first;
      });
      const auto list = [](const std::string& key, auto& values, auto& emit) {
        for (const int value : values) emit(key, value);
      };
      const auto body = [&](Job& job) {
        job.lines()
            .group<std::string, int>(parse_sample, grouping)
            .reduce<std::string, int>(list)
            .write(job.output());
      };
      CHECK((ranks.run(body) == as_text(expected)));
    }
  });
}

TEST_CASE("sorts are stable, and top is their start", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    const auto by_value = [](const std::string&, int value) { return Descending{value}; };
    Samples expected = pairs;
    std::stable_sort(expected.begin(), expected.end(),
                     [](const Sample& a, const Sample& b) { return a.second > b.second; });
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
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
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
