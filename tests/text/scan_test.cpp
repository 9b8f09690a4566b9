#include "rankfold/text/scan.h"

#include <hwy/targets.h>

#include <vector>

#include "rankfold/base/public/strings.h"
#include "rankfold/text/public/words.h"
#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;
using namespace std::string_view_literals;
using Strings = std::vector<std::string>;

namespace {

Strings plain_words(const std::string& text) {
  Strings words(1);
  for (const char c : text) {
    if (!is_space(c)) words.back() += c;
    if (is_space(c) && !words.back().empty()) words.emplace_back();
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

Strings plain_lines(const std::string& text) {
  Strings lines(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_line_end(text[i])) {
      lines.back() += text[i];
    } else if (text[i] == '\r' || i == 0 || text[i - 1] != '\r') {
      lines.emplace_back();
    }
  }
  return lines;
}

}  // namespace

TEST_CASE("every instruction set finds the words and lines that a plain loop does") {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random(1);
    for (int round = 0; round < 200; ++round) {
      std::string text =
          random.text(round % 10 == 0 ? 9000 : 200, "ab \t\n\r\v\f\b\x0e\x1f!\x89\xa0\0"sv);
      if (round % 20 == 0) text.insert(text.size() / 2, 9000, 'x');
      CAPTURE(hwy::TargetName(target), round);
      Strings words;
      for_each_word(text, [&](std::string_view word) { words.emplace_back(word); });
      CHECK(words == plain_words(text));

      Strings expected = plain_lines(text);
      CHECK(count_line_ends(text) == expected.size() - 1);
      if (expected.back().empty()) expected.pop_back();
      Strings lines;
      for_each_line(text, [&](std::string_view line) { lines.emplace_back(line); });
      CHECK(lines == expected);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}
