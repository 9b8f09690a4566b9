#pragma once

#include "rankfold/output/picture.h"

namespace rankfold::detail {

// Collective, after the report has been gathered. Each rank is a row, with a colour for each phase
// that pales while it waits. Beside it stands how long it worked.
void draw_timeline(Engine& engine, const Scratch& scratch, const Picture& picture, Output& output);

}  // namespace rankfold::detail
