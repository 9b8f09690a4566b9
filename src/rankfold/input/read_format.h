#pragma once

#include "rankfold/formats/format.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective. Settles the layout of each table that has several shards, and finds the state at the
// start of each shard, for the next pass.
void survey(Input& input, const Surveyor& format);

// Collective at its start. One pass over this rank's records.
template <class Consumer>
void read_format(Input& input, Format<Consumer>& format, Listener& listener,
                 std::type_identity_t<Consumer> consumer) {
  survey(input, format);
  const auto read = [&](Piece& piece, const Told& told) {
    if (told.layout == nullptr)
      return format.read(piece, settle_alone(format, piece), {}, consumer);
    format.read(piece, *told.layout, told.state, consumer);
  };
  input.read(listener, read, &format);
}

}  // namespace rankfold::detail
