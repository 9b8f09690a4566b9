#pragma once

#include "rankfold/formats/format.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective. The state at the start of each of this rank's shards. `summarize` sees each shard
// that another follows in its file.
std::vector<RowState> survey(Input& input, FunctionRef<RowSummary(Piece&)> summarize);

// Collective at its start. One pass over this rank's records.
template <class Consumer>
void read_format(Input& input, Format<Consumer>& format, Listener& listener,
                 std::type_identity_t<Consumer> consumer) {
  const auto states = survey(input, [&](Piece& piece) { return format.summarize(piece); });
  input.read(listener, [&](Piece& piece, const Shard& shard) {
    format.read(piece, states[input.position_of(shard)], consumer);
  });
}

}  // namespace rankfold::detail
