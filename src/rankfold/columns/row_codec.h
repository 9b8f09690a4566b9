#pragma once

// Rows as bytes, for the shuffle, the sorter and checkpoints. A row is its values, one after
// another.
//
// | Value         | Bytes                                                              |
// |---------------|--------------------------------------------------------------------|
// | null          | 0                                                                  |
// | bytes         | the size + 1 as a varint, and the bytes                            |
// | short number  | 1 + n, the scale, and n bytes of the digits, zigzagged             |
// | other number  | 10, four bytes of scale, and sixteen of digits                     |
// | double; float | 11; 12, and eight bytes                                            |
//
// A nested value is bytes too, and within those:
//
// | Value  | Bytes                                                    |
// |--------|----------------------------------------------------------|
// | record | 1, and its members                                       |
// | list   | 1, then 1 and the item for each, and 0                   |
// | map    | 1, then 1, the key and the value for each entry, and 0   |

#include <bit>

#include "rankfold/columns/column.h"

namespace rankfold::detail {

inline constexpr char null_tag = 0;
inline constexpr char nested_tag = 1;
inline constexpr char wide_number_tag = 10;
inline constexpr char double_tag = 11;
inline constexpr char float_tag = 12;

// For a column without a dictionary.
void append_encoded(Bytes& out, const Column& column, std::size_t row);
void append_encoded(Bytes& out, const Decimal& number);

// Both move past a value that is not null.
inline std::string_view take_encoded_bytes(const char*& at) {
  const std::size_t size = get_varint(at) - 1;
  return {std::exchange(at, at + size), size};
}
struct EncodedNumber {
  Decimal exact = {};
  double real = 0;
  bool is_float = false;
  bool is_single = false;
};
EncodedNumber take_encoded_number(const char*& at);

// Encodes the rows of some columns. Where those are one column of bytes that are never null, such
// as lines, a row is those bytes alone.
class RowCodec {
 public:
  enum class Kind : std::uint8_t { number, bytes, bare_bytes };

  explicit RowCodec(std::vector<Kind> kinds) : kinds_(std::move(kinds)) {}

  bool is_bare() const { return kinds_.size() == 1 && kinds_[0] == Kind::bare_bytes; }

  // A column with each row's bytes.
  ColumnPtr encode(std::span<const ColumnPtr> columns, std::size_t rows) const;

  // The texts stay where they lie. A row that has no address is null in every column.
  std::vector<ColumnPtr> decode(std::span<const std::string_view> rows) const;

 private:
  std::vector<Kind> kinds_;
};

}  // namespace rankfold::detail
