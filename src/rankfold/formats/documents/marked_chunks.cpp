#include "rankfold/formats/documents/marked_chunks.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {
namespace {

// The place of the first mark at or after `from` in the view, which grows until it holds one or all
// that is left.
std::size_t next_mark(Piece& piece, ChunkMark mark, std::size_t from) {
  while (true) {
    const std::string_view view = piece.view();
    for (std::size_t at = std::min(from, view.size());
         (at += before_text(view.substr(at), mark.text)) < view.size(); ++at) {
      if (!mark.starts_line || at == 0 || is_line_end(view[at - 1])) return at;
    }
    from = std::max(from, view.size() - std::min(view.size(), mark.text.size() - 1));
    if (!piece.fill()) return npos;
  }
}

// For a piece that is not the first. False if no chunk starts in it.
bool skip_to_mark(Piece& piece, ChunkMark mark) {
  if (!mark.starts_line) {
    piece.skip_to(piece.begin());
    return piece.find(mark.text);
  }
  for (piece.skip_to(piece.begin() - 1); piece.offset() < piece.end(); piece.consume(1)) {
    const std::string_view start = piece.peek(mark.text.size() + 1);
    if (start.empty()) break;
    if (!is_line_end(start[0]) || start.substr(1) != mark.text) continue;
    piece.consume(1);
    return true;
  }
  return false;
}

}  // namespace

std::size_t ChunkMark::before_last(std::string_view bytes) const {
  std::size_t at = bytes.rfind(text);
  while (starts_line && at != npos && at > 0 && !is_line_end(bytes[at - 1]))
    at = bytes.rfind(text, at - 1);
  return at == npos ? 0 : at;
}

void read_chunks(Piece& piece, ChunkMark mark, FunctionRef<void(const Chunk&)> visit) {
  const auto give = [&](bool is_lead) {
    const std::size_t length = next_mark(piece, mark, is_lead ? 0 : 1);
    const std::string_view text = piece.view().substr(0, length);
    visit({text, is_lead, length == npos && piece.can_reach_stream_end()});
    piece.consume(text.size());
  };
  if (piece.is_first()) {
    give(true);
  } else if (!skip_to_mark(piece, mark)) {
    return;
  }
  while (piece.offset() < piece.end() && !piece.peek(1).empty()) give(false);
}

}  // namespace rankfold::detail
