#pragma once

#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective, after a pass. They report what was skipped, and refuse an input that lacks what was
// asked for.
void conclude(Input& input, TableReader& reader);
void conclude(Input& input, DocumentReader& reader);

}  // namespace rankfold::detail
