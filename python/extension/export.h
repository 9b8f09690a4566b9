#pragma once

// From messages to Arrow's C structs, without a copy.

#include <functional>
#include <memory>

#include "arrow_abi.h"
#include "rankfold/columns/arrow/message.h"

namespace rankfold::python {

using Message = std::shared_ptr<Bytes>;

void export_schema(const detail::ArrowNode& node, ArrowSchema& out, bool is_nullable = true);
// The buffers lie in `owner`, or outlive the array.
void export_array(const detail::ArrowNode& node, const Message& owner, ArrowArray& out);
// `first` gives the types. `next` gives null at the end, and may throw.
void export_stream(Message first, std::function<Message()> next, ArrowArrayStream& out);

}  // namespace rankfold::python
