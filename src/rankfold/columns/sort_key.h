#pragma once

// Values as bytes that compare as the values do, so that the sorter needs no types. Equal numbers
// get equal bytes, whatever their scales.
//
// | First byte   | For                  | Then                                                   |
// |--------------|----------------------|--------------------------------------------------------|
// | 0x6d to 0x7f | a negative number    | as for its magnitude, with all bits flipped            |
// | 0x80 + n     | a number             | n bytes of its whole part, its fraction, and 0         |
// | 0x91         | one past 38 digits   | two bytes of its length, its digits, and 0             |
// | 0x92; 0x93   | infinity; NaN        |                                                        |
// | 0xa0         | a float              | eight bytes                                            |
// | 0xc0         | text                 | the text with 0 and 1 escaped, and 0                   |
// | 0xfe         | a mark such as NA    | the same                                               |
// | 0xff, or 0   | null                 |                                                        |
//
// Digits go two to a byte, each pair plus 1.

#include "rankfold/columns/column.h"

namespace rankfold::detail {

// One column of a key. A column of a text file has both parts: where a cell has no value, it is a
// word, which follows the values in both directions. Neither part has a dictionary.
struct KeyColumn {
  ColumnPtr values = nullptr;
  ColumnPtr texts = nullptr;
  bool descends = false;
  bool floats_as_decimals = false;  // to meet a column of exact numbers
  // Cells with one value but other texts get other keys, in the order of those texts.
  bool keeps_texts = false;
  bool keeps_marks = false;  // else a mark such as NA is null
  bool nulls_first = false;
};

void append_sort_key(Bytes& out, const KeyColumn& column, std::size_t row);

void append_sort_key(Bytes& out, const Decimal& number);
Decimal number_of_sort_key(std::string_view key);
// Of the first column in a key that ascends, has no floats, and keeps no texts beside values.
std::size_t length_of_first_part(std::string_view key);
bool is_key_of_number(std::string_view key);

// A column with each row's key.
ColumnPtr sort_keys(std::span<const KeyColumn> columns, std::size_t rows);

// Reads the next column of keys that ascend, and moves their cursors past it. `as_text` is for one
// that had texts and kept them. Numbers get at least `scale`.
ColumnPtr decode_sort_keys(std::span<const char*> cursors, bool as_text, std::int32_t scale,
                           bool is_single);

}  // namespace rankfold::detail
