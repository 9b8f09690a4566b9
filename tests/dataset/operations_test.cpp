// The operations that give one value, a part, or a table's values, against plain loops.

#include <map>

#include "support/samples.h"

TEST_CASE("sum, reduce and size give every rank one value", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    std::int64_t total = 0;
    std::optional<int> largest;
    std::uint64_t negative = 0;
    for (const auto& [key, value] : pairs) {
      total += value;
      largest = std::max(largest.value_or(value), value);
      negative += value < 0 ? 1 : 0;
    }
    ranks.result_of([&](Job& job) {
      const auto all = read_pairs(job);
      CHECK(all.sum() == total);
      CHECK(all.sum([](const std::string&, int value) { return value / 4.0; }) ==
            static_cast<double>(total) / 4);
      CHECK(all.reduce([](int a, int b) { return std::max(a, b); }) == largest);
      const auto is_negative = [](std::string_view line) {
        return line.find('-', line.find(' ')) != npos;
      };
      CHECK(job.lines().filter(is_negative).size() == negative);
    });
  });
}

TEST_CASE("take, map_values and positions keep the order", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    std::string expected;
    std::size_t position = 0;
    for (const auto& [key, value] : std::span(pairs).first(pairs.size() * 2 / 3)) {
      expected += fmt::format("{}\t{}\t{}\n", key, value / 2.0, position);
      position += key.size();
    }
    const auto body = [&](Job& job) {
      read_pairs(job)
          .take(pairs.size() * 2 / 3)
          .map_values([](int value) { return value / 2.0; })
          .with_positions([](const std::string& key, double) { return key.size(); })
          .write(job.output());
    };
    CHECK((ranks.run(body) == expected));
  });
}

TEST_CASE("an outer join keeps both sides", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    std::map<std::string, std::array<std::vector<std::string>, 2>> sides;
    for (const auto& [key, value] : pairs) {
      if (std::abs(value) > 16) sides[key][value > 0 ? 1 : 0].push_back(std::to_string(value));
    }
    std::string expected;
    for (auto& [key, values] : sides) {
      for (auto& side : values) side.resize(std::max<std::size_t>(1, side.size()));
      for (const std::string& left : values[0]) {
        for (const std::string& right : values[1])
          expected += fmt::format("{}\t{}\t{}\n", key, left, right);
      }
    }
    const auto body = [](Job& job) {
      const auto all = read_pairs(job);
      const auto low = all.filter([](const std::string&, int value) { return value < -16; });
      low.outer_join(all.filter([](const std::string&, int value) { return value > 16; }))
          .write(job.output());
    };
    CHECK((ranks.run(body) == expected));
  });
}

// The large case's table does not fit its budget.
TEST_CASE("look_up finds any number of keys, by hashing or by sorting", "[ranks]") {
  for_random_pairs([](Ranks& ranks, const Samples& pairs) {
    std::map<std::string, std::string> table;
    for (const auto& [key, value] : pairs) {
      if (value > 0)
        table[key] = std::max(table[key], std::string(static_cast<std::size_t>(value), 'v'));
    }
    std::string expected;
    for (const auto& [key, value] : pairs) {
      expected += key + "\t";
      for (std::size_t cut = 0; cut < key.size() % 4; ++cut)
        expected += (table.contains(key.substr(cut)) ? table[key.substr(cut)] : "none") + ",";
      expected += "\n";
    }
    const auto body = [](Job& job) {
      const auto all = read_pairs(job);
      const auto as_letters = [](const std::string& key, int value, auto& emit) {
        if (value > 0) emit(key, std::string(static_cast<std::size_t>(value), 'v'));
      };
      const auto longer = [](const std::string& a, const std::string& b) { return std::max(a, b); };
      const auto ask = [](std::string_view key, int, auto& want) {
        for (std::size_t cut = 0; cut < key.size() % 4; ++cut) want(key.substr(cut));
      };
      const auto list = [](const std::string& key, int, const auto& found, auto& emit) {
        std::string text;
        for (const auto& value : found) text += value.value_or("none") + ",";
        emit(key, text);
      };
      const auto longest = all.map_reduce<std::string, std::string>(as_letters, longer);
      all.look_up<std::string, std::string>(longest, ask, list).write(job.output());
    };
    CHECK((ranks.run(body) == expected));
    if (pairs.size() < 200) return;
    const auto repeated = [](Job& job) {
      const auto all = read_pairs(job);
      all.look_up(all).write(job.output());
    };
    CHECK(ranks.error_of(repeated).starts_with("look_up() needs a table whose keys all differ"));
  });
}

TEST_CASE("a row can be made without a file") {
  const SampleRow row({"ada", "1,5", "1970-01-02 00:00:00"}, {.decimal = DecimalMark::comma});
  CHECK(row.text(0) == "ada");
  CHECK(row.number(1).real == 1.5);
  CHECK(row.time(2).seconds == 86400);
  CHECK_THROWS_AS(row.number(0), BadRecord);
  CHECK_THROWS_AS(row.text(3), Error);
}
