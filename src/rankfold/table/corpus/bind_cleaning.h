#pragma once

#include "rankfold/table/plan/relation.h"

namespace rankfold::detail {

std::vector<Field> fields_of(const CleaningStep& cleaning);
Input* streamed_input_of(const CleaningStep& cleaning, Input* of_rows);
void bind_cleaning(Catalog& catalog, Relation& rows, const CleaningStep& cleaning);

}  // namespace rankfold::detail
