#pragma once

#include "rankfold/formats/documents/document_reader.h"

namespace rankfold::detail {

std::unique_ptr<Format<VisitDocument>> plain_text_format(const TextFormat& format, Grain grain);

}  // namespace rankfold::detail
