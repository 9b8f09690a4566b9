#include "rankfold/formats/wet/warc_header.h"

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

// Common Crawl's have a dozen lines. The limits keep the search for a header linear.
constexpr std::size_t most_warc_header_bytes = 256 * kib;
constexpr std::size_t most_warc_header_lines = 100;
constexpr std::uint64_t most_warc_content_bytes = std::uint64_t{1} << 50U;

void add_warc_field(WarcHeader& header, std::string_view name, std::string_view value,
                    std::optional<std::uint64_t>& length) {
  const auto is = [name](std::string_view lower) {
    return std::ranges::equal(name, lower, [](char a, char b) { return ascii_lower(a) == b; });
  };
  if (is("content-length")) length = parse_exactly<std::uint64_t>(value);
  if (is("warc-type")) header.type = value;
  if (is("warc-record-id")) header.id = value;
  if (is("warc-date")) header.date = value;
  if (is("warc-identified-content-language")) header.language = value;
  // WARC 1.0's grammar has brackets around it, which some writers follow.
  if (is("warc-target-uri"))
    header.url =
        value.starts_with('<') && value.ends_with('>') ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

WarcHeader parse_warc_header(std::string_view text) {
  using enum WarcHeader::Kind;
  if (!text.starts_with(warc_marker)) return {warc_marker.starts_with(text) ? cut : malformed};
  std::string_view rest = text.substr(0, most_warc_header_bytes);
  WarcHeader header;
  std::optional<std::uint64_t> length;
  for (std::size_t lines = 0; lines < most_warc_header_lines; ++lines) {
    const std::size_t longest = lines == 0 ? warc_marker.size() + 3 : most_warc_header_bytes;
    const std::size_t end = rest.substr(0, longest).find('\n');
    if (end == npos) return {text.size() >= longest ? malformed : cut};
    std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.empty()) {
      if (!length || *length > most_warc_content_bytes) return {without_length};
      header.kind = whole;
      header.bytes = static_cast<std::size_t>(rest.data() - text.data());
      header.content_bytes = *length;
      return header;
    }
    if (lines == 0 || is_space(line[0])) continue;  // a long value may go on so
    const std::size_t colon = line.find(':');
    if (colon == npos) break;
    add_warc_field(header, line.substr(0, colon), trim(line.substr(colon + 1)), length);
  }
  return {malformed};
}

}  // namespace rankfold::detail
