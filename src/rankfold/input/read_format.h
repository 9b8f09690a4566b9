#pragma once

#include <map>

#include "rankfold/formats/format.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// What this rank's shards must be told, where they share a table with others.
struct Survey {
  std::map<std::uint32_t, Layout> layouts;  // by table
  std::vector<RowState> states;             // at the start of each shard
};

// Collective. The rank with a table's first shard settles its layout, and tells the others.
Survey survey(Input& input, const Surveyor& format);

// Collective at its start. One pass over this rank's records.
template <class Consumer>
void read_format(Input& input, Format<Consumer>& format, Listener& listener,
                 std::type_identity_t<Consumer> consumer) {
  const Survey told = survey(input, format);
  input.read(listener, [&](Piece& piece, const Shard& shard) {
    const auto layout = told.layouts.find(shard.table);
    if (layout == told.layouts.end() || piece.name() != shard.file.path)  // or an archive's member
      return format.read(piece, settle_alone(format, piece), {}, consumer);
    format.read(piece, layout->second, told.states[input.position_of(shard)], consumer);
  });
}

}  // namespace rankfold::detail
