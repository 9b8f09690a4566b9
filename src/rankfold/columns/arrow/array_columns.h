#pragma once

// From a message's arrays to columns. Its sender has brought them into the formats that
// ArrayBuilder writes, except that times may have any unit.

#include "rankfold/columns/arrow/message.h"
#include "rankfold/columns/column.h"

namespace rankfold::detail {

ColumnSpec spec_of_array(const ArrowNode& array);

// One that holds the values of both, whatever their order. Records that differ get the members of
// both, sorted by name. Throws an Error where no type does, as for texts and numbers.
ColumnSpec common_spec(const ColumnSpec& a, const ColumnSpec& b);

// A column for each member of `spec`, which holds those of the record array. Texts stay where they
// lie.
std::vector<ColumnPtr> member_columns(const ArrowNode& record, const ColumnSpec& spec,
                                      std::size_t first, std::size_t rows);
ColumnPtr member_column(const ArrowNode& record, const ColumnSpec& member, std::size_t first,
                        std::size_t rows);

}  // namespace rankfold::detail
