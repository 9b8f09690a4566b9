#pragma once

// The header of a record in WARC (ISO 28500): a line with the version, lines of `Name: value`, and
// an empty line. Content-Length bytes follow, and then two line ends.

#include <cstdint>
#include <string_view>

namespace rankfold::detail {

inline constexpr std::string_view warc_marker = "WARC/1.";

struct WarcHeader {
  enum class Kind { whole, cut, malformed, without_length };

  Kind kind = Kind::cut;
  std::size_t bytes = 0;
  std::uint64_t content_bytes = 0;
  std::string_view type = {};
  std::string_view id = {};
  std::string_view url = {};
  std::string_view date = {};
  std::string_view language = {};

  bool is_whole() const { return kind == Kind::whole; }
  std::uint64_t record_bytes() const { return bytes + content_bytes; }
};

// Of the header that `text` starts with. More text changes the result only if it is `cut`.
WarcHeader parse_warc_header(std::string_view text);

}  // namespace rankfold::detail
