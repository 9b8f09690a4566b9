#pragma once

#include <string>
#include <vector>

#include "rankfold/base/public/bytes.h"

namespace rankfold::detail {

// C4's rules for lines, which drop menus, notices and code (Raffel and others, 2020).
class C4LineFilter {
 public:
  struct LineRules {
    bool needs_closing_punctuation = false;
    double fewest_words = 3;
    double longest_word = 1000;
    bool stops_at_lorem_ipsum = true;
    bool stops_at_curly_bracket = true;
  };
  enum class Finding { none, lorem_ipsum, curly_bracket };

  explicit C4LineFilter(LineRules rules) : rules_(rules) {}

  Finding filter(std::string_view text);
  // Valid until the next call: without marks for citations, and without white space at their ends.
  std::string_view kept_lines() const;

 private:
  bool has_enough_words(std::string_view line) const;
  bool has_long_word(std::string_view line) const;
  std::string_view without_citations(std::string_view line);
  Finding add_line(std::string_view line, bool may_have_phrases);

  LineRules rules_;
  Bytes kept_;
  Bytes line_;
  std::string lower_;
};

}  // namespace rankfold::detail
