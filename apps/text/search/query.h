#pragma once

#include "jobs.h"

namespace jobs {

// What to look for.
struct Query {
  std::string pattern;
  bool is_regular = false;
  bool any_case = false;
  bool whole_words = false;

  void declare(Options& options) {
    options.add("PATTERN", pattern, "Literal text, or with -E a regular expression").required();
    options.flag("-E,--regex", is_regular, "The pattern is a regular expression, in RE2's syntax");
    options.flag("-i,--ignore-case", any_case, "In any letter case");
    options.flag("-w,--whole-words", whole_words, "With no letter, digit or _ beside it");
  }

  Matcher matcher() const {
    return {pattern, any_case, whole_words,
            is_regular ? Matcher::Syntax::regular : Matcher::Syntax::literal};
  }
  bool spans_lines() const { return !is_regular && std::ranges::any_of(pattern, is_line_end); }

  std::string nothing_found() const {
    const bool looks_regular = !is_regular && pattern.find_first_of("\\^$*+?|[({.") != npos;
    return "nothing matches " + excerpt(pattern) +
           (looks_regular ? ", which was taken literally; for a regular expression, add -E" : "");
  }
};

}  // namespace jobs
