#pragma once

#include <string_view>

#include "rankfold/text/scan.h"

namespace rankfold {

// Calls `visit` with each run of bytes between ASCII white space.
template <class Visit>
void for_each_word(std::string_view text, Visit&& visit) {
  detail::Positions edges;
  const char* open_word = nullptr;  // one that started in an earlier chunk
  for (std::size_t start = 0; start < text.size(); start += detail::scan_chunk) {
    const char* base = text.data() + start;
    const std::size_t count = detail::find_word_edges(text.substr(start, detail::scan_chunk),
                                                      open_word != nullptr, edges.data());
    if (count == 0) continue;
    std::size_t next = 0;
    if (open_word != nullptr) visit(std::string_view(open_word, base + edges[next++]));
    for (; next + 1 < count; next += 2) {
      visit(std::string_view(base + edges[next], edges[next + 1] - edges[next]));
    }
    open_word = next < count ? base + edges[next] : nullptr;
  }
  if (open_word != nullptr) visit(std::string_view(open_word, text.data() + text.size()));
}

// Calls `visit` with each line, without its end. The last line needs none.
template <class Visit>
void for_each_line(std::string_view text, Visit&& visit) {
  const char* start = text.data();
  const char* const end = start + text.size();
  detail::for_each_byte_of(text, {'\n', '\r', '\n', '\r'}, [&](const char* at) {
    if (at < start) return;  // the LF of a CRLF
    const std::string_view line(start, at);
    start = at + (*at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
    visit(line);
  });
  if (start < end) visit(std::string_view(start, end));
}

namespace detail {

// Of a line that lies in `text`; empty for a last one without any.
inline std::string_view line_end_after(std::string_view line, std::string_view text) {
  const std::string_view after(line.data() + line.size(), text.data() + text.size());
  return after.starts_with("\r\n") ? "\r\n"
                                   : (after.empty() ? "" : (after[0] == '\r' ? "\r" : "\n"));
}

}  // namespace detail

}  // namespace rankfold
