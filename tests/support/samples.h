#pragma once

#include <fmt/format.h>

#include "support/random.h"
#include "support/ranks.h"

using namespace rankfold;

using Sample = std::pair<std::string, int>;
using Samples = std::vector<Sample>;

inline const auto parse_sample = [](std::string_view line, auto& emit) {
  const std::string_view key = take_until(line, " ");
  emit(key, *parse_exactly<int>(line));
};

inline Dataset<std::string, int> read_pairs(Job& job) {
  return job.lines().map<std::string, int>(parse_sample);
}

// The last case of each run is large enough to spill.
inline void for_random_pairs(FunctionRef<void(Ranks&, const Samples&)> test) {
  on_ranks([&](Ranks& ranks) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const bool large = seed == 5;
      Samples pairs(large ? 30000 : random.below(1 + 60 * seed));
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
      ranks.settings.grid_width = seed % 3;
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
