#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/public/function_ref.h"

namespace re2 {
class RE2;
}

namespace rankfold::detail {

// A regular expression in RE2's syntax, which is looked for in one line at a time.
class Expression : Immovable {
 public:
  Expression(const std::string& pattern, bool any_case, bool whole_words);
  ~Expression();

  // Passes over lines that cannot match, and gives each of the others to `visit`.
  void for_each_candidate(std::string_view text, FunctionRef<void(std::string_view)> visit) const;
  // Up to `most`. Where characters matter, throws a BadRecord for a line that is not UTF-8.
  std::uint64_t count_in(std::string_view line, std::uint64_t most) const;

 private:
  std::unique_ptr<re2::RE2> compiled_;
  std::unique_ptr<re2::RE2> later_word_;  // for a whole word that is not at the start
  std::vector<std::string> literals_;     // one of them is in any match, unless there are none
  bool whole_words_;
  bool needs_unicode_;
  bool suits_blocks_;  // it means the same in a block of lines as in one
};

}  // namespace rankfold::detail
