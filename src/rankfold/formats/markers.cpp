#include "rankfold/formats/markers.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

std::size_t next_mark(Piece& piece, ChunkMark mark, std::size_t from) {
  std::size_t at = piece.find_marker(mark.text, from);
  while (mark.starts_line && at != npos && at > 0 && !is_line_end(piece.view()[at - 1]))
    at = piece.find_marker(mark.text, at + 1);
  return at;
}

// For a piece that is not the first. False if no chunk starts in it.
bool skip_to_mark(Piece& piece, ChunkMark mark) {
  if (!mark.starts_line) {
    piece.skip_to(piece.begin());
    return piece.skip_to_marker(mark.text);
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

// Of overlapping places where a delimiter stands, as "\n\n" does in three line ends, which one
// counts depends on all before them. A place that no earlier one overlaps always counts, so a piece
// owns the records from the first such place in its extent.
bool is_sure_place(std::string_view bytes, std::size_t at, std::string_view delimiter) {
  const std::size_t from = at - std::min(at, delimiter.size() - 1);
  return bytes.find(delimiter, from) == at;
}

bool skip_to_sure_place(Piece& piece, std::string_view delimiter) {
  const std::size_t context = delimiter.size() - 1;
  piece.skip_to(piece.begin() - std::min<std::uint64_t>(piece.begin(), context));
  for (std::uint64_t from = piece.begin(); from < piece.end();) {
    const std::size_t at = piece.view().find(delimiter, from - piece.offset());
    if (at != npos && is_sure_place(piece.view(), at, delimiter)) {
      const bool is_own = piece.offset() + at < piece.end();
      piece.consume(at + delimiter.size());
      return is_own;
    }
    const std::size_t searched = piece.view().size() - std::min(piece.view().size(), context);
    from = std::max(from, piece.offset() + (at != npos ? at + 1 : searched));
    const std::size_t passed = std::min<std::uint64_t>(from - piece.offset(), piece.view().size());
    piece.consume(passed - std::min(passed, context));
    if (at == npos && !piece.fill()) break;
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

void read_between(Piece& piece, std::string_view delimiter, VisitBytes visit) {
  if (!piece.is_first() && !skip_to_sure_place(piece, delimiter)) return;
  // The last delimiter and what follows it, to tell whether the next place is sure.
  std::string recent(delimiter);
  bool follows_delimiter = !piece.is_first();
  for (bool more = true; more;) {
    const std::size_t at = piece.find_marker(delimiter);
    if (at == npos) {
      if (!piece.view().empty()) piece.give(piece.view(), visit);
      return;
    }
    piece.give(piece.view().substr(0, at), visit);
    if (piece.offset() + at >= piece.end()) {
      const std::size_t context = std::min(at, delimiter.size());
      const std::size_t kept = follows_delimiter && at == context ? delimiter.size() : 0;
      recent.assign(delimiter, 0, kept)
          .append(piece.view().substr(at - context, context + delimiter.size()));
      more = !is_sure_place(recent, kept + context, delimiter);
    }
    follows_delimiter = true;
    piece.consume(at + delimiter.size());
  }
}

void read_marked_records(Piece& piece, std::string_view begin, std::string_view end,
                         VisitBytes visit) {
  piece.skip_to(piece.begin());
  while (piece.skip_to_marker(begin) && piece.offset() < piece.end()) {
    const std::size_t at = piece.find_marker(end);
    if (at == npos) {
      throw Error(fmt::format("{}: the record that starts with {} here has no {}",
                              piece.place_of(piece.view().data()), excerpt(begin), excerpt(end)));
    }
    visit(piece.view().substr(0, at + end.size()));
    ++piece.records;
    piece.consume(at + end.size());
  }
}

}  // namespace rankfold::detail
