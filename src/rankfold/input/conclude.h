#pragma once

#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective, after a pass. Both report what was skipped, and refuse an input that lacks a wanted
// field. `on_mixed_case` gets each field that JSON had both exactly as named and in another letter
// case.
void conclude(Input& input, TableReader& reader,
              std::optional<FunctionRef<void(std::size_t field)>> on_mixed_case = std::nullopt);
void conclude(Input& input, DocumentReader& reader);

}  // namespace rankfold::detail
