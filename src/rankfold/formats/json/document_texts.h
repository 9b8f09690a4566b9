#pragma once

// A column's cells as the texts of documents. A list of strings gives a line for each.

#include "rankfold/columns/column.h"

namespace rankfold::detail {

ColumnPtr document_texts(const ColumnPtr& cells, const ColumnSpec& spec);

}  // namespace rankfold::detail
