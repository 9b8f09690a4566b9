#pragma once

// Dates, times and durations as logs and spreadsheets write them.

#include <optional>
#include <string>

#include "rankfold/columns/decimal.h"
#include "rankfold/columns/public/time.h"
#include "rankfold/columns/text/locale.h"

namespace rankfold::detail {

inline constexpr std::int32_t nanosecond_digits = 9;

struct ParsedTime : Time {
  std::int32_t nanoseconds = 0;
  bool has_clock = true;

  Decimal in_seconds() const {
    if (nanoseconds == 0) return {seconds, 0};
    return {Int128{seconds} * powers_of_ten[nanosecond_digits] + nanoseconds, nanosecond_digits};
  }
};

// For dates like 03/04/06. Digits that may be a packed date or epoch time are the date with the
// year first.
enum class DateOrder : std::uint8_t { day_first, month_first, year_first };

// ISO 8601, access-log and mail dates, names of months, 12-hour clocks, and epoch seconds down to
// nanoseconds. A form that leaves no choice is read the same in every order.
std::optional<ParsedTime> parse_time(std::string_view text, DateOrder order);

// Its quick start: the forms that tables and logs of billions of lines use.
bool parse_common_time(std::string_view text, ParsedTime& time);

// A quick test for the commonest forms that leave no choice.
bool needs_no_order(std::string_view text);

// Whether a date may start with these letters, as May and Mon do.
bool starts_with_date_name(std::string_view text);

// A text in each of some orders.
struct Times {
  Candidates candidates = 0;  // those in which it is a time
  bool differ = false;
  ParsedTime time = {};
};
Times times_in(std::string_view text, Candidates orders = any_order);

// Such as 2024-01. It is apart from the rest, since a header may name its columns so.
std::optional<ParsedTime> parse_month(std::string_view text);

// [-][DAYS-]HH:MM:SS[.FRACTION], or MM:SS.FRACTION, as Slurm writes them.
struct ParsedDuration {
  Decimal seconds;
  std::int64_t days = 0;  // those of them that were written as days
  bool may_be_clock = false;
};
std::optional<ParsedDuration> parse_duration(std::string_view text);

struct Civil {
  int year = -1;
  int month = -1;
  int day = -1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::optional<int> offset = std::nullopt;
  std::int32_t nanoseconds = 0;
  bool has_clock = true;

  std::optional<ParsedTime> time() const;  // nothing if there is no such day or hour
};

// Removes from the front, and returns, up to `most` characters that belong.
std::string_view take_while(std::string_view& text, bool (*belongs)(char),
                            std::size_t most = SIZE_MAX);

// Takes the digits of a second's fraction from the front. Those past the ninth are dropped.
std::int32_t take_nanoseconds(std::string_view& text);

// Takes +2, +02, +0200 or +02:00 from the front, as seconds.
std::optional<int> take_offset(std::string_view& text);

// For mail's names of zones (RFC 5322) and Central Europe's, in lower case.
std::optional<int> offset_of_zone(std::string_view name);

}  // namespace rankfold::detail
