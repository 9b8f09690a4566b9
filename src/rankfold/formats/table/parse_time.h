#pragma once

// Dates and times as logs and spreadsheets write them.

#include <optional>
#include <string>

#include "rankfold/formats/public/time.h"

namespace rankfold::detail {

// ISO 8601, access-log and mail dates, names of months, 12-hour clocks, and epoch seconds down to
// nanoseconds. `month_first` matters only for dates like 03/04/2006.
std::optional<Time> parse_time(std::string_view text, bool month_first);
// With a pattern as for strptime.
std::optional<Time> parse_time(std::string_view text, const std::string& pattern);

// Takes +2, +02, +0200 or +02:00 from the front, as seconds.
std::optional<int> take_offset(std::string_view& text);

enum class DateOrder : std::uint8_t { any, day_first, month_first, either };  // as DecimalMark

// What a cell says about the order of day and month. `any` if it is no time.
DateOrder date_order_in(std::string_view text);

}  // namespace rankfold::detail
