#include "rankfold/formats/documents/gigaword.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"
#include "rankfold/formats/markers.h"

namespace rankfold::detail {
namespace {

constexpr std::string_view doc_marker = "<DOCID=";

}  // namespace

bool looks_like_gigaword(const ShardReader& shard) {
  return std::ranges::any_of(first_lines(shard, 5), [](std::string_view line) {
    return trim(line).starts_with(doc_marker);
  });
}

std::size_t before_last_gigaword_document(std::string_view text) {
  return StartMarker{doc_marker}.before_last(text);
}

void read_gigaword(ShardReader& shard,
                   FunctionRef<void(std::string_view, std::string_view)> visit) {
  read_marked_chunks(shard, {doc_marker}, [&](const MarkedChunk& chunk) {
    const std::string_view document = chunk.text;
    if (chunk.is_lead) {
      if (!trim(document).empty())
        shard.reject(trim(document).data(),
                     "text stands before the first <DOCID=...>; see --format");
      return;
    }
    shard.guard(document.data(), [&] {
      const std::size_t close = document.find_first_of(">\r\n");
      if (close == npos || document[close] != '>')
        throw BadRecord("a <DOCID= marker is not closed on its line");
      visit(trim(document.substr(doc_marker.size(), close - doc_marker.size())),
            document.substr(close + 1));
      ++shard.records;
    });
  });
}

}  // namespace rankfold::detail
