// The parts of times, their zones, and their formats.

#include <fmt/format.h>

#include <chrono>
#include <clocale>
#include <ctime>
#include <map>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/public/time.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/time_pattern.h"
#include "rankfold/expression/functions/kernels.h"
#include "rankfold/expression/functions/row_wise.h"

namespace rankfold::detail {
namespace {

std::int64_t day_of(std::int64_t time) { return divide_down(time, seconds_in_day); }
std::int64_t weekday_of(std::int64_t day) {
  return day + 4 - 7 * divide_down<std::int64_t>(day + 4, 7);
}
std::int64_t day_in_year(std::int64_t day) { return day - days_of({date_of(day).year, 1, 1}); }

std::tm parts_of(std::int64_t time) {
  const std::int64_t day = day_of(time);
  const CalendarDate date = date_of(day);
  const auto clock = static_cast<int>(time - day * seconds_in_day);
  std::tm parts{};
  parts.tm_year = static_cast<int>(date.year - 1900);
  parts.tm_mon = static_cast<int>(date.month) - 1;
  parts.tm_mday = static_cast<int>(date.day);
  parts.tm_hour = clock / 3600;
  parts.tm_min = clock / 60 % 60;
  parts.tm_sec = clock % 60;
  parts.tm_wday = static_cast<int>(weekday_of(day));
  parts.tm_yday = static_cast<int>(day_in_year(day));
  return parts;
}

// A pattern for the C library's strftime, cut at the fractions of a second, which that lacks.
struct FormatPiece {
  std::string pattern = {};
  int fraction_digits = 0;  // after it
};

std::vector<FormatPiece> pieces_of_format(std::string_view format) {
  std::vector<FormatPiece> pieces(1);
  for (std::size_t at = 0; at < format.size(); ++at) {
    std::string& pattern = pieces.back().pattern;
    if (format[at] != '%') {
      pattern += format[at];
      continue;
    }
    const std::string_view directive = format.substr(at, format.substr(at + 1, 1) == "-" ? 3 : 2);
    at += directive.size() - 1;
    const char letter = directive.size() > 1 ? directive.back() : '?';
    if (const std::size_t place = std::string_view("gfn").find(letter); place != npos) {
      pieces.back().fraction_digits = 3 * static_cast<int>(place + 1);
      pieces.emplace_back();
    } else if (const std::size_t own = std::string_view("cxXzY").find(letter); own != npos) {
      pattern += std::array{"%04Y-%m-%d %T", "%04Y-%m-%d", "%T", "+00", "%04Y"}.at(own);
    } else if (std::string_view("aAbBdFGhHIjmMpSTuUVwWy%").find(letter) != npos) {
      pattern += directive;
    } else {
      throw UsageError(excerpt(directive) + " is not a directive that can be written");
    }
  }
  return pieces;
}

}  // namespace

Kernel date_part_kernel(const Expr& call) {
  const std::string& part = call.function;
  const bool is_duration = call.arguments[0].spec.type.family() == Family::duration;
  if (part == "hour" || part == "minute" || part == "second" || (part == "day" && is_duration)) {
    const auto of_clock = [which = part[0]](std::int64_t seconds) {
      return which == 'h'   ? seconds / 3600 % 24
             : which == 'm' ? seconds / 60 % 60
             : which == 's' ? seconds % 60
                            : seconds / seconds_in_day;
    };
    if (!is_duration)
      return row_wise(
          [of_clock](std::int64_t time) { return of_clock(time - day_of(time) * seconds_in_day); });
    return row_wise([of_clock](const Decimal& length) {
      const Int128 sign = length.digits < 0 ? -1 : 1;
      return of_clock(static_cast<std::int64_t>(
          sign * Decimal{sign * length.digits, length.scale}.floor_at_scale(0)));
    });
  }
  if (is_duration) throw UsageError("an interval has no " + part);
  using Day = std::int64_t;
  const std::map<std::string_view, Day (*)(Day)> of_days{
      {"year", [](Day day) { return date_of(day).year; }},
      {"quarter", [](Day day) { return Day{(date_of(day).month + 2) / 3}; }},
      {"month", [](Day day) { return Day{date_of(day).month}; }},
      {"day", [](Day day) { return Day{date_of(day).day}; }},
      {"week",
       [](Day day) {
         return day_in_year(day - weekday_of(day - 1) + 3) / 7 + 1;
       }},  // by its Thursday
      {"dayofweek", weekday_of},
      {"isodow", [](Day day) { return weekday_of(day - 1) + 1; }},
      {"dayofyear", [](Day day) { return day_in_year(day) + 1; }}};
  return row_wise([of_day = of_days.at(part),
                   last = std::pair<Day, Day>(INT64_MIN, 0)](std::int64_t time) mutable {
    if (const Day day = day_of(time); day != last.first) last = {day, of_day(day)};
    return last.second;
  });
}

Decimal with_months_added(const Decimal& time, std::int64_t months) {
  constexpr std::int64_t most_years = 280'000;
  const std::int64_t day = day_of(static_cast<std::int64_t>(time.floor_at_scale(0)));
  const CalendarDate date = date_of(day);
  const Int128 month = Int128{12} * date.year + date.month - 1 + months;
  const auto year = static_cast<std::int64_t>(divide_down<Int128>(month, 12));
  if (std::abs(year) > most_years)
    throw BadRecord("adding months overflows: it is past the range of times");
  const auto number = static_cast<unsigned>(month - Int128{12} * year + 1);
  const std::int64_t last = days_of({year + number / 12, number % 12 + 1, 1}) - 1;
  const std::int64_t moved = std::min(days_of({year, number, 1}) + date.day - 1, last);
  return {time.digits + Decimal{Int128{moved - day} * seconds_in_day}.floor_at_scale(time.scale),
          time.scale};
}

// Where clocks go back, a reading is taken as the later one.
Kernel timezone_kernel(const Expr& call) {
  if (call.arguments[1].spec.type.family() != Family::time)
    throw UsageError("an interval has no zone");
  return row_wise([zone = Zone(std::string(call.arguments[0].text())),
                   to_utc = call.spec.type.is_utc](std::string_view, const Decimal& time) {
    const auto offset_at = [&](std::int64_t utc) { return zone.clock_seconds({utc, true}) - utc; };
    const auto seconds = static_cast<std::int64_t>(time.floor_at_scale(0));
    std::int64_t shift = offset_at(seconds + (to_utc ? seconds_in_day : 0));
    if (to_utc)
      shift = offset_at(seconds - shift) == shift ? -shift : -offset_at(seconds - seconds_in_day);
    return Decimal{time.digits + Decimal{shift}.floor_at_scale(time.scale), time.scale};
  });
}

Kernel strftime_kernel(const Expr& call) {
  if (call.arguments[0].spec.type.family() != Family::time)
    throw UsageError("strftime takes no interval");
  static const auto plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string_view format = call.arguments[1].text();
  const std::vector<FormatPiece> pieces = pieces_of_format(format);
  // Times that follow each other mostly give the same text.
  const auto has = [&](const char* letters) {
    return pieces[0].pattern.find_first_of(letters) != npos;
  };
  const std::int64_t step = pieces.size() > 1 ? 0
                            : has("ST")       ? 1
                            : has("M")        ? 60
                            : has("HIp")      ? 3600
                                              : seconds_in_day;
  return row_wise([pieces, step, from = std::int64_t{INT64_MAX}, text = std::string()](
                      Bytes& out, const Decimal& time) mutable {
    const auto seconds = static_cast<std::int64_t>(time.floor_at_scale(0));
    if (seconds >= from && seconds - from < step) return out.append(text);
    const std::size_t start = out.size();
    const std::tm parts = parts_of(seconds);
    for (const auto& [pattern, digits] : pieces) {
      const std::size_t most = 16 * pattern.size() + 32;
      char* to = out.room(most);
      to += strftime_l(to, most, pattern.c_str(), &parts, plain);
      if (digits > 0)
        to = fmt::format_to(to, "{:0{}}",
                            time.floor_at_scale(digits) - Decimal{seconds}.floor_at_scale(digits),
                            digits);
      out.end_at(to);
    }
    if (step > 0) from = divide_down(seconds, step) * step, text = out.view().substr(start);
  });
}

Kernel strptime_kernel(const Expr& call) {
  const std::string format(call.arguments[1].text());
  return row_wise([pattern = TimePattern(format), format,
                   is_tried = call.ignores_faults](std::string_view text) {
    const auto time = pattern.read(text);
    if (!time && !is_tried)
      throw BadRecord(excerpt(text) + " is not a time in the format " + excerpt(format));
    return time ? std::optional(Decimal{time->in_seconds().floor_at_scale(6), 6}) : std::nullopt;
  });
}

}  // namespace rankfold::detail
