#pragma once

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {

// Calls `visit` with the line around each place that `before_next(rest)` leads to, once for each
// line. `rest` starts at a line, and `before_next` returns npos where nothing is left to find.
template <class BeforeNext, class Visit>
void for_each_found_line(std::string_view text, BeforeNext before_next, Visit visit) {
  while (!text.empty()) {
    std::size_t start = before_next(text);
    if (start == npos || (start == text.size() && is_line_end(text.back()))) return;
    std::size_t end = start;
    while (start > 0 && !is_line_end(text[start - 1])) --start;
    while (end < text.size() && !is_line_end(text[end])) ++end;
    visit(text.substr(start, end - start));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
}

}  // namespace rankfold::detail
