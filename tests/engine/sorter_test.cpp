#include "rankfold/engine/sort/sorter.h"

#include "support/engine.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("the sorter is stable, in memory and through runs, and can be used again") {
  Ranks alone(MPI_COMM_SELF);
  with_engine(alone, 2 * mib, [](Engine& engine) {
    Random random(7);
    for (const std::size_t memory : {mib, 64 * kib}) {
      Sorter sorter(engine, memory);
      for (const std::size_t count : {0U, 1U, 17U, 40000U, 300U, 13000U, 130000U}) {
        CAPTURE(memory, count);
        std::vector<std::pair<std::string, std::string>> pairs(count);
        for (std::size_t i = 0; i < count; ++i) {
          const std::string shared(random.below(3) * 11, 'p');
          pairs[i] = {shared + random.text(5, std::string_view("\0a\xff", 3)), std::to_string(i)};
          sorter.add(pairs[i].first, pairs[i].second);
        }
        std::stable_sort(pairs.begin(), pairs.end(),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
        std::vector<std::pair<std::string, std::string>> found;
        for (EncodedPair pair; sorter.next(pair);) found.emplace_back(pair.key, pair.value);
        CHECK((found == pairs));
      }
    }
    CHECK(engine.report.counter("bytes_spilled") > 0);
  });
}
