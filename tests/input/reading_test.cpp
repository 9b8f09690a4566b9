#include <fmt/format.h>

#include "support/ranks.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

void copy_lines(Job& job) {
  job.lines()
      .map<std::string>([](std::string_view line, auto& emit) { emit(line); })
      .write(job.output());
}

void count_words(Job& job) {
  const auto words = [](std::string_view text, auto& emit) {
    for_each_word(text, [&](std::string_view word) { emit(word, 1); });
  };
  job.text().map_reduce<std::string, int>(words, std::plus{}).write(job.output());
}

}  // namespace

TEST_CASE("each line is read once at every shard size", "[ranks]") {
  on_ranks({1, 2, 3, 4, 5, 6, 7}, [](Ranks& ranks) {
    std::string lines;
    std::string counts;
    for (int i = 0; i < 12; ++i) {
      lines += fmt::format("w{:02}\n", i);
      counts += fmt::format("w{:02}\t1\n", i);
    }
    ranks.set_inputs({lines});
    for (ranks.settings.shard_bytes = 0; ranks.settings.shard_bytes <= 48;
         ++ranks.settings.shard_bytes) {
      CHECK(ranks.run(copy_lines) == lines);
      CHECK(ranks.run(count_words) == counts);
    }
  });
}

TEST_CASE("line ends and byte-order marks at every shard and buffer size", "[ranks]") {
  on_ranks({1, 3}, [](Ranks& ranks) {
    ranks.set_inputs({"ab\r\ncd\r\nef\r\n", "", "\xef\xbb\xbfg\r\rh\n\ni"});
    for (std::size_t shard = 0; shard <= 12; ++shard) {
      for (std::size_t buffer = 1; buffer <= 12; ++buffer) {
        ranks.settings.shard_bytes = shard;
        ranks.settings.buffer_bytes = buffer;
        CHECK(ranks.run(copy_lines) == "ab\ncd\nef\ng\n\nh\n\ni\n");
        CHECK(ranks.run(count_words) == "ab\t1\ncd\t1\nef\t1\ng\t1\nh\t1\ni\t1\n");
      }
    }
  });
}

TEST_CASE("a bad record has its true line number at every shard size", "[ranks]") {
  on_ranks([](Ranks& ranks) {
    ranks.set_inputs({"a\r\n\r\nb\rc\nd\r\nbad\ne\n"});
    const auto picky = [](Job& job) {
      const auto copy = [](std::string_view line, auto& emit) {
        if (line == "bad") throw BadRecord("no good");
        emit(line);
      };
      job.lines().map<std::string>(copy).write(job.output());
    };
    for (std::size_t shard = 0; shard <= 19; ++shard) {
      ranks.settings.shard_bytes = shard;
      ranks.settings.buffer_bytes = 1 + shard % 4;
      ranks.settings.skip_bad = false;
      CHECK(ranks.error_of(picky).find("in0:6: no good") != npos);
      ranks.settings.skip_bad = true;
      CHECK(ranks.run(picky) == "a\n\nb\nc\nd\ne\n");
    }
  });
}
