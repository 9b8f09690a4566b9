#pragma once

#include "rankfold/formats/documents/document_reader.h"

namespace rankfold::detail {

std::unique_ptr<Format<VisitDocument>> plain_text_format(bool document_per_line, Grain grain);

}  // namespace rankfold::detail
