#include "rankfold/formats/documents/gigaword.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/lines.h"

namespace rankfold::detail {
namespace {

constexpr std::string_view doc_marker = "<DOCID=";

// The length of the view up to the next marker at or after `from`, or up to the end.
std::size_t up_to_marker(Piece& piece, std::size_t from) {
  while (true) {
    if (const std::size_t at = piece.view().find(doc_marker, from); at != npos) return at;
    if (!piece.fill()) return piece.view().size();
  }
}

}  // namespace

bool looks_like_gigaword(const Piece& piece) {
  return std::ranges::any_of(first_lines(piece, 5), [](std::string_view line) {
    return trim(line).starts_with(doc_marker);
  });
}

std::size_t before_last_gigaword_document(std::string_view text) {
  const std::size_t at = text.rfind(doc_marker);
  return at == npos ? 0 : at;
}

void read_gigaword(Piece& piece, FunctionRef<void(std::string_view, std::string_view)> visit) {
  if (piece.is_first()) {
    const std::size_t length = up_to_marker(piece, 0);
    const std::string_view before = trim(piece.view().substr(0, length));
    if (!before.empty())
      piece.reject(before.data(), "text stands before the first <DOCID=...>; see --format");
    piece.consume(length);
  } else {
    piece.skip_to(piece.begin());
    if (!piece.find(doc_marker)) return;
  }
  while (piece.offset() < piece.end() && !piece.peek(1).empty()) {
    const std::size_t length = up_to_marker(piece, 1);
    const std::string_view document = piece.view().substr(0, length);
    piece.guard(document.data(), [&] {
      const std::size_t close = document.find_first_of(">\r\n");
      if (close == npos || document[close] != '>')
        throw BadRecord("a <DOCID= marker is not closed on its line");
      visit(trim(document.substr(doc_marker.size(), close - doc_marker.size())),
            document.substr(close + 1));
      ++piece.records;
    });
    piece.consume(length);
  }
}

}  // namespace rankfold::detail
