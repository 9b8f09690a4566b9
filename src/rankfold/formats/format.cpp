#include "rankfold/formats/format.h"

#include "rankfold/formats/lines.h"

namespace rankfold::detail {

std::size_t Surveyor::whole_records(Piece& /*piece*/, const Layout& /*layout*/,
                                    std::string_view text, RowState& /*state*/) const {
  return through_last_cut(text, Cut::lines);
}

Layout settle_alone(const Surveyor& format, Piece& piece) {
  Layout layout;
  layout.name = piece.name();
  format.settle(piece, layout);
  if (layout.spelling.in_doubt()) {
    piece.owner().reread(piece.name(), [&](Piece& again) {
      layout.spelling.narrow(format.weigh(again, layout, {}));
    });
  }
  return layout;
}

}  // namespace rankfold::detail
