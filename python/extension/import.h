#pragma once

#include <functional>

#include "arrow_abi.h"
#include "rankfold/columns/arrow/message.h"

namespace rankfold::python {

using VisitMessage = std::function<void(std::string_view)>;

// Cuts a record array into small messages, of which there is at least one. It brings all of Arrow's
// layouts into the few that the engine reads. Without an array, the message has no rows. Throws
// std::invalid_argument for a type that no column has.
void import_array(const ArrowSchema& schema, const ArrowArray* array, const VisitMessage& visit);

}  // namespace rankfold::python
