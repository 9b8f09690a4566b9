#pragma once

#include "rankfold/formats/piece.h"

namespace rankfold::detail {

// Gives each stretch from `begin` through the next `end`, and passes over what lies between.
void read_marked_records(Piece& piece, std::string_view begin, std::string_view end,
                         FunctionRef<void(std::string_view)> visit);

}  // namespace rankfold::detail
