#include "rankfold/text/tokenizer.h"

#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

TEST_CASE("the ASCII path finds the words that ICU does") {
  std::string every_byte;
  for (char c = 0; c < 127; ++c) every_byte += c;
  Tokenizer tokenizer(Tokens::words);
  Random random(8);
  for (int round = 0; round < 30000; ++round) {
    const std::string text = random.text(10, round % 3 == 0 ? every_byte : "aZ19_.,:;'\"@- ");
    std::string fast;
    std::string icu;
    Tokenizer::ascii_words(text, [&](std::string_view word) { (fast += word) += '|'; });
    tokenizer.unicode_words(text, [&](std::string_view word) { (icu += word) += '|'; });
    CAPTURE(text);
    REQUIRE(fast == icu);
  }
}
