#pragma once

// The proleptic Gregorian calendar, in days since 1970 began.

#include <chrono>
#include <cstdint>

#include "rankfold/columns/decimal.h"

namespace rankfold::detail {

inline constexpr std::int64_t seconds_in_day = 86400;

struct CalendarDate {
  std::int64_t year;
  unsigned month;
  unsigned day;
};

// The calendar repeats every 400 years, which takes it past the years that std::chrono holds.
inline constexpr std::int64_t days_in_400_years = 146097;

[[gnu::flatten]] inline CalendarDate date_of(std::int64_t days) {
  using namespace std::chrono;
  const std::int64_t cycles = divide_down(days, days_in_400_years);
  const year_month_day date{sys_days(std::chrono::days(days - cycles * days_in_400_years))};
  return {static_cast<int>(date.year()) + 400 * cycles, static_cast<unsigned>(date.month()),
          static_cast<unsigned>(date.day())};
}

[[gnu::flatten]] constexpr std::int64_t days_of(CalendarDate date) {
  using namespace std::chrono;
  const std::int64_t cycles = date.year / 400;
  const sys_days within =
      year(static_cast<int>(date.year - 400 * cycles)) / month(date.month) / day(date.day);
  return within.time_since_epoch().count() + cycles * days_in_400_years;
}

}  // namespace rankfold::detail
