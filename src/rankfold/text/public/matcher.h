#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "rankfold/base/public/function_ref.h"

namespace rankfold {

namespace detail {
class Expression;
}

// Finds the places where a pattern stands. Matches do not overlap.
class Matcher {
 public:
  // A regular expression is in RE2's syntax, and matches within a line.
  enum class Syntax { literal, regular };

  // A whole word has no letter, digit or _ beside it.
  Matcher(const std::string& pattern, bool any_case, bool whole_words,
          Syntax syntax = Syntax::literal);

  // Unless they only look for ASCII bytes, both throw a BadRecord for text that is not UTF-8.
  std::uint64_t count(std::string_view text);
  void for_each_matching_line(std::string_view text, FunctionRef<void(std::string_view)> visit);

 private:
  std::string pattern_;
  bool any_case_;
  bool whole_words_;
  std::string folded_;
  std::shared_ptr<const detail::Expression> expression_;
};

}  // namespace rankfold
