#include "fuzz/targets.h"

#include <filesystem>

#include "support/catch.h"
#include "support/random.h"

TEST_CASE("the fuzzer's targets take seeded random bytes") {
  Random random(8);
  for (int round = 0; round < 3000; ++round) {
    const std::array<std::string_view, 4> alphabets{"ab12,,\n\n\"\\ ", "a12\t\t\n\r# \"",
                                                    "{}[]\":,a1\\\n", "1 \n:/-%d"};
    const std::uint64_t choices = random.bits();
    const std::string bytes = std::string(reinterpret_cast<const char*>(&choices), 3) +
                              random.text(40, alphabets[random.below(4)]);
    CAPTURE(round, bytes);
    for (const auto& [name, target] : fuzz::targets) CHECK_NOTHROW(target(fuzz::Case(bytes)));
  }
}

// Hidden, since it needs the files that test_corpus.py writes: a folder for each target.
TEST_CASE("the fuzzer's targets take their corpus", "[.corpus]") {
  for (const auto& entry : std::filesystem::recursive_directory_iterator("corpus")) {
    if (entry.is_directory()) continue;
    const std::string bytes = fuzz::File::open(entry.path(), 0).content();
    CAPTURE(entry.path());
    CHECK_NOTHROW(fuzz::targets.at(entry.path().parent_path().filename())(fuzz::Case(bytes)));
  }
}
