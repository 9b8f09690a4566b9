#include "rankfold/formats/format.h"

namespace rankfold::detail {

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
