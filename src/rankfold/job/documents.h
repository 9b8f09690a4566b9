#pragma once

#include <memory>

#include "rankfold/engine/engine.h"
#include "rankfold/formats/documents/document_reader.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective. If the input is PubMed's, this takes a pass over it, to find each citation's last
// version.
std::shared_ptr<DocumentReader> open_documents(Engine& engine, Input& input,
                                               const TextFormat& format, Grain grain);

// Collective at its start. One pass, whose findings checkpoints save.
void read_documents(Engine& engine, Input& input, DocumentReader& reader, Observer& observer,
                    VisitDocument visit);

}  // namespace rankfold::detail
