#pragma once

#include "rankfold/formats/shard_reader.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Whether a command gets this piece's values without their keys.
bool mapper_ignores_key(const Spec& spec, const Piece& piece);

// Gives the mapper the keys and values that the job's input format finds in the piece.
void read_records(const Spec& spec, Piece& piece, Step& mapper);

}  // namespace rankfold::detail::streaming
