#pragma once

#include <cstdint>
#include <string>

namespace rankfold {

// Counts the places where a literal pattern stands. Matches do not overlap.
class Matcher {
 public:
  // A whole word has no letter, digit or _ beside it.
  Matcher(const std::string& pattern, bool any_case, bool whole_words);
  // Unless it only looks for ASCII bytes, throws a BadRecord for text that is not UTF-8.
  std::uint64_t count(std::string_view text);

 private:
  std::string pattern_;
  bool any_case_;
  bool whole_words_;
  std::string folded_;
};

}  // namespace rankfold
