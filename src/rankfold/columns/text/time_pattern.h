#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/columns/text/parse_time.h"

namespace rankfold::detail {

// A --time-format. The C library's strptime reads it, apart from the directives that it lacks or
// would read and then ignore.
class TimePattern {
 public:
  explicit TimePattern(const std::string& pattern);  // throws a UsageError that names the directive

  std::optional<ParsedTime> read(std::string_view text) const;
  bool matches(std::string_view text) const { return read(text).has_value(); }
  std::string explain(std::string_view text) const;  // why it does not
  bool is_epoch() const { return has("s"); }

 private:
  bool has(std::string_view any_of) const {
    return directives_.find_first_of(any_of) != std::string::npos;
  }

  std::string given_;
  std::string directives_;
  std::string for_library_;                        // with a placeholder for each of our own
  std::vector<std::pair<char, std::string>> own_;  // each with the pattern before it
};

}  // namespace rankfold::detail
