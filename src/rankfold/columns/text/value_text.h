#pragma once

// Native values as text.

#include <fmt/compile.h>

#include <string_view>

#include "rankfold/columns/column.h"
#include "rankfold/columns/type.h"

namespace rankfold::detail {

// A floating-point number gets the fewest digits that read back exactly.
void append_number(Bytes& out, double number);
void append_number(Bytes& out, float number);
void append_number(Bytes& out, std::integral auto number) {
  out.end_at(fmt::format_to(out.room(20), FMT_COMPILE("{}"), number));
}

// With all the digits of its scale. Past 38 digits, as the nearest double.
void append_decimal(Bytes& out, const Decimal& number);
// Without zeros at its end, and as a double is printed wherever that loses nothing.
void append_shortest(Bytes& out, const Decimal& number);

// ISO 8601, with a space before the clock unless it is in UTC. A fraction has 3, 6 or 9 digits.
void append_timestamp(Bytes& out, const Decimal& seconds, bool is_utc);
// [-][DAYS-]HH:MM:SS, where without `has_days` the hours may pass 23.
void append_duration(Bytes& out, Decimal seconds, bool has_days = true);

// A value that is not null. A nested one becomes JSON.
void append_value_text(Bytes& out, const Column& column, std::size_t row, const ColumnSpec& spec);
// The same as a value of JSON. Text is taken to be UTF-8.
void append_value_json(Bytes& out, const Column& column, std::size_t row, const ColumnSpec& spec);

}  // namespace rankfold::detail
