#include <cmath>

#include "support/samples.h"

TEST_CASE("a job's own pairs become CSV and JSON Lines by the output's name", "[ranks]") {
  on_ranks({1, 3}, [](Ranks& ranks) {
    using Value = std::pair<std::optional<std::pair<int, double>>, std::vector<std::string>>;
    const auto pairs = [](Job& job) {
      return job.range(2).map<std::string, Value>([](std::uint64_t i, auto& emit) {
        i == 0 ? emit("=a", Value{std::pair(1, HUGE_VAL), {"x", "y\"\n"}}) : emit(" b", Value{});
      });
    };
    const auto twice = [&](Job& job) {
      pairs(job).take(1).write(job.output());
      pairs(job)
          .filter([](const std::string& key, const Value&) { return key == " b"; })
          .write(job.output());
    };
    ranks.settings.output.path = ranks.path("out.csv");
    CHECK(ranks.run(twice) ==
          "key,value1,value2,value3\r\n'=a,1,inf,\"[\"\"x\"\",\"\"y\\\"\"\\n\"\"]\"\r\n\" "
          "b\",,,[]\r\n");
    ranks.settings.output.path = ranks.path("out.jsonl");
    CHECK(ranks.run([&](Job& job) { pairs(job).write(job.output(), "k\tn\tx\tall"); }) ==
          R"({"k":"=a","n":1,"x":"Infinity","all":["x","y\"\n"]})"
          "\n"
          R"({"k":" b","n":null,"x":null,"all":[]})"
          "\n");
    CHECK(ranks.error_of([&](Job& job) { pairs(job).write(job.output(), "k\tn"); })
              .ends_with("but 2 column names"));

    ranks.settings.output.path = ranks.path("out.json");
    CHECK(ranks.error_of(twice).find("cannot write .json") != npos);
    const auto own_bytes = [](const std::string& key, const Value&, TextWriter& out) {
      out.text().append(key);
    };
    CHECK(ranks.run([&](Job& job) { pairs(job).write(job.output(), "", own_bytes); }) == "=a b");
  });
}
