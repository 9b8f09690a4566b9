#include "rankfold/formats/hadoop/marked_records.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

// The place of `mark` in the view, which grows until it holds one or all that is left.
std::size_t find_ahead(Piece& piece, std::string_view mark) {
  for (std::size_t from = 0;;) {
    const std::size_t at = piece.view().find(mark, from);
    if (at != npos) return at;
    from = piece.view().size() - std::min(piece.view().size(), mark.size() - 1);
    if (!piece.fill()) return npos;
  }
}

}  // namespace

void read_marked_records(Piece& piece, std::string_view begin, std::string_view end,
                         FunctionRef<void(std::string_view)> visit) {
  piece.skip_to(piece.begin());
  while (piece.find(begin) && piece.offset() < piece.end()) {
    const std::size_t at = find_ahead(piece, end);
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
