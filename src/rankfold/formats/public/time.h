#pragma once

// Dates and times as logs and spreadsheets write them.

#include <functional>
#include <optional>
#include <string>

#include "rankfold/formats/public/number.h"

namespace rankfold {

struct Time {
  std::int64_t seconds;  // since 1970 began, in UTC if it is absolute and else as written
  bool absolute;         // it had an offset, or was a count since the epoch
};

// ISO 8601, access-log and mail dates, names of months, 12-hour clocks, and epoch seconds down to
// nanoseconds. `month_first` matters only for dates like 03/04/2006.
std::optional<Time> parse_time(std::string_view text, bool month_first);
// With a pattern as for strptime.
std::optional<Time> parse_time(std::string_view text, const std::string& pattern);

// What a cell says about the order of day and month. `any` if it is no time.
Convention date_order_in(std::string_view text);

// A clock's reading in seconds, as YYYY-MM-DD HH:MM:SS.
std::string show_time(std::int64_t seconds);

class Zone {
 public:
  // UTC, an offset such as +02:00, or a name such as Europe/Berlin. Throws a UsageError.
  explicit Zone(const std::string& name);
  // What a clock there reads. A time that is not absolute stays as written.
  std::int64_t clock_seconds(Time time) const {
    return time.seconds + (time.absolute ? offset_at_(time.seconds) : 0);
  }

 private:
  std::function<std::int64_t(std::int64_t)> offset_at_;
};

}  // namespace rankfold
