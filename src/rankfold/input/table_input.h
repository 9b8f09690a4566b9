#pragma once

// Drives the readers of tables and documents across the ranks.

#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/input/input.h"

namespace rankfold {

// Collective at its start, where the parser's state at each shard is settled.
template <class Reader>
void read_with_state(Input& input, Reader& reader, Listener& listener,
                     typename Reader::Visit visit) {
  const auto states = input.survey<RowState>([&](Piece& piece) { return reader.summarize(piece); },
                                             RowSummary::extend);
  input.read(listener, [&](Piece& piece, const Shard& shard) {
    reader.read(piece, states[input.position_of(shard)], visit);
  });
}

// Collective, after a pass. They report what was skipped, and refuse an input that lacks what was
// asked for.
void conclude(Input& input, TableReader& reader);
void conclude(Input& input, DocumentReader& reader);

}  // namespace rankfold
