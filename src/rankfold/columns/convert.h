#pragma once

// Columns from text and to text.

#include "rankfold/columns/batch.h"
#include "rankfold/columns/text/cell_parser.h"

namespace rankfold::detail {

// Each cell as it was written; a native value as it is printed.
ColumnPtr to_text(const ColumnPtr& column, const ColumnSpec& spec);

// Each cell as a value of JSON. Text becomes strings, whatever it looks like.
ColumnPtr to_json(const ColumnPtr& column, const ColumnSpec& spec);

// What becomes of a cell that is not of the family. A mark such as NA is null under all of them.
enum class Strictness : std::uint8_t {
  lenient,      // it is null
  unambiguous,  // it is null, unless it may be read in two ways, which is a fault
  strict,       // it is a fault, and null
};

struct Parsing {
  Family family;
  Strictness strictness = Strictness::lenient;
  const Zone* zone = nullptr;  // to which times with an offset are moved
};

// The values of a column of any storage. Faults are appended in the order of their rows.
ColumnPtr parse_column(const ColumnPtr& column, const ColumnSpec& spec, Parsing parsing,
                       RowFaults& faults);

// The same values, held as `to` says. Text that must become native values is parsed strictly.
ColumnPtr cast(const ColumnPtr& column, const ColumnSpec& from, const ColumnSpec& to,
               RowFaults& faults);

// For a format with types: the values of its written type, without a dictionary. Throws an Error
// that names `output`.
ColumnPtr values_to_write(const ColumnPtr& column, const ColumnSpec& spec,
                          const std::string& output);

// Any numbers as the nearest doubles, or rounded down to integers that must fit in 64 bits.
ColumnPtr to_floats(const ColumnPtr& numbers);
ColumnPtr floor_to_integers(const ColumnPtr& numbers);

// Floats as the decimals of their shortest decimal forms.
ColumnPtr to_exact(const ColumnPtr& numbers);

// Rewrites the numbers and dates that `to` would read otherwise than `from` does, or not at all.
// A rewritten date is ISO 8601.
ColumnPtr with_locale(const ColumnPtr& cells, Family family, const CellParser& from,
                      const CellParser& to);

}  // namespace rankfold::detail
