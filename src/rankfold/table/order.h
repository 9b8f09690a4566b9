#pragma once

#include "rankfold/encoding/key_codec.h"
#include "rankfold/table/decimal.h"

namespace rankfold::detail {

// Both append bytes that compare as the cells do: numbers by value, then text, then what is
// missing.

void append_sort_key(Bytes& out, const Row& row, std::size_t field, bool descends);

// Different texts stay different, and can be read back.
void append_group_key(Bytes& out, std::string_view cell, bool prefers_commas);
// Moves past one, and returns its text, which may lie in `buffer`.
std::string_view take_group_key(const char*& at, std::string& buffer);

}  // namespace rankfold::detail
