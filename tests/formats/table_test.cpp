#include <fmt/format.h>

#include "support/random.h"
#include "support/ranks.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

using Written = std::vector<std::array<std::string, 3>>;

// Quotes only where it must, or at random, so that bare quotes stand inside unquoted cells too.
std::string cell_text(const std::string& cell, char separator, Random& random) {
  const bool must = cell.find_first_of({separator, '\n', '\r'}) != npos || cell.starts_with('"') ||
                    trim(cell) != cell;
  const std::string padding(random.below(4) == 0 ? 1 : 0, ' ');
  if (!must && random.below(3) > 0) return padding + cell + padding;
  std::string quoted = padding + '"';
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"' + padding;
}

Written read_table(Ranks& ranks) {
  Written found;
  ranks.result_of([&](Job& job) {
    const auto copy = [](const Row& row, auto& emit) {
      emit(row.text(0), std::pair(row.text(1), row.text(2)));
    };
    const auto rows = job.rows({}, {{"k"}, {"note"}, {"z"}}, true)
                          .map<std::string, std::pair<std::string, std::string>>(copy);
    for (const auto& [key, rest] : rows.broadcast())
      found.push_back({key, rest.first, rest.second});
  });
  return found;
}

}  // namespace

TEST_CASE("random tables read back at random shard sizes", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
      Random random(seed);
      const char separator = ",;|"[random.below(3)];
      const std::string line_end = std::array{"\n", "\r\n", "\r"}[random.below(3)];
      std::string text = seed % 4 == 0 ? "A 5\" title" + line_end : "";
      text += fmt::format("K{0}Note{0}\"z\"{1}", separator, line_end);
      Written table(random.below(12));
      for (auto& row : table) {
        row = {"k" + random.text(2, "a\""), random.text(6, "a\"\",;| \n\r"),
               random.text(3, "a\"\n")};
        for (const std::string& cell : row)
          text += cell_text(cell, separator, random) +
                  (&cell == &row[2] ? line_end : std::string(1, separator));
        if (random.below(6) == 0) text += line_end;
      }
      if (seed % 2 == 0) text.resize(text.size() - line_end.size());
      ranks.set_inputs({text});
      ranks.settings.shard_bytes = random.below(20);
      ranks.settings.buffer_bytes = 1 + random.below(30);
      CAPTURE(seed, text);
      CHECK(read_table(ranks) == table);
    }
  });
}

TEST_CASE("quoted line ends at every shard size", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    ranks.set_inputs({"k,note\na,\"x\nb,y\nz\"\nb,\"say \"\"hi\"\"\"\na,w\n"});
    const auto count = [](Job& job) {
      job.rows({}, {{"k"}})
          .map_reduce<std::string, int>([](const Row& row, auto& emit) { emit(row.text(0), 1); },
                                        std::plus{})
          .write(job.output());
    };
    for (ranks.settings.shard_bytes = 0; ranks.settings.shard_bytes < 42;
         ++ranks.settings.shard_bytes)
      CHECK(ranks.run(count) == "a\t2\nb\t1\n");
  });
}
