// --time-format, through strptime(). Directives that the C library lacks or ignores are cut out of
// the pattern and parsed here.

#include "rankfold/columns/text/time_pattern.h"

#include <fmt/format.h>

#include <chrono>
#include <clocale>
#include <ctime>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

constexpr char placeholder = '\1';

// Where it stopped, or null. Names of months are English whatever the host program's locale.
const char* read_with_library(const std::string& text, const std::string& pattern, std::tm& parts) {
  static const auto plain = newlocale(LC_ALL_MASK, "C", nullptr);
  parts = {};
  parts.tm_year = 70;
  parts.tm_mday = 1;
  return strptime_l(text.c_str(), pattern.c_str(), &parts, plain);
}

struct OwnParts {
  std::optional<int> offset;
  std::optional<std::int64_t> epoch;
  std::optional<int> day_of_year;
  std::optional<int> week_year;
  std::optional<int> week;
  std::int32_t nanoseconds = 0;

  bool take(char directive, std::string_view& text) {
    const auto take_number = [&](std::optional<int>& to, std::size_t digits) {
      to = parse_exactly<int>(take_while(text, is_digit, digits));
      return to.has_value();
    };
    switch (directive) {
      case 'f':
        if (text.empty() || !is_digit(text[0])) return false;
        nanoseconds = take_nanoseconds(text);
        return true;
      case 'j':
        return take_number(day_of_year, 3);
      case 'G':
        return take_number(week_year, 4) && week_year >= 1000;
      case 'V':
        return take_number(week, 2);
      case 's': {
        const auto read = std::from_chars(text.data(), text.data() + text.size(), epoch.emplace());
        text.remove_prefix(static_cast<std::size_t>(read.ptr - text.data()));
        return read.ec == std::errc{};
      }
      default: {
        const std::string name = ascii_lower(take_while(text, is_letter, 6));
        const auto found = name.empty() ? take_offset(text) : offset_of_zone(name);
        if (!name.empty() && offset) return true;  // the number says more than the name
        offset = found;
        return found.has_value();
      }
    }
  }

  // For a date that is counted in days or weeks. False if its year has no such day.
  bool set_date(Civil& civil, int weekday_from_sunday) const {
    using namespace std::chrono;
    sys_days date;
    if (week && week_year) {
      const sys_days fourth = year(*week_year) / 1 / 4;
      const sys_days monday = fourth - (weekday(fourth) - Monday) + weeks(*week - 1);
      if (year_month_day(monday + days(3)).year() != year(*week_year)) return false;
      date = monday + days((weekday_from_sunday + 6) % 7);
    } else if (day_of_year) {
      date = sys_days(year(civil.year) / 1 / 1) + days(*day_of_year - 1);
      if (year_month_day(date).year() != year(civil.year)) return false;
    } else {
      return true;
    }
    const year_month_day found(date);
    civil.year = static_cast<int>(found.year());
    civil.month = static_cast<int>(static_cast<unsigned>(found.month()));
    civil.day = static_cast<int>(static_cast<unsigned>(found.day()));
    return true;
  }
};

}  // namespace

TimePattern::TimePattern(const std::string& pattern) : given_(pattern) {
  const auto refuse = [](const std::string& why) { throw UsageError("--time-format: " + why); };
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '%') {
      for_library_ += pattern[at];
      continue;
    }
    // Flags for padding, and the modifiers for other calendars, change nothing here.
    const std::size_t end = std::min(pattern.find_first_not_of("-_0:EO", at + 1), pattern.size());
    const char directive = pattern[end];
    if (std::string_view("fjGVszZ").find(directive) != npos) {
      own_.emplace_back(directive, for_library_);
      for_library_ += placeholder;
    } else if (std::string_view("aAbBcCdDeFhHIklmMnprRStTuUwWxXyY%").find(directive) != npos) {
      for_library_ += {'%', directive};
    } else {
      refuse(excerpt(pattern.substr(at, end + 1 - at)) + " is not a directive that can be read");
    }
    directives_ += directive;
    at = end;
  }
  if (has("Il") != has("p")) refuse("%I and %p need each other");
  if (has("G") != has("V")) refuse("%G and %V need each other");
  if (has("UW") && !(has("aAuw") && has("yY"))) refuse("%U and %W need a weekday and a year");
  if (!has("bBcCdDeFGhHIjklmrRsTxXyY"))
    refuse(excerpt(pattern) + " has no directive for a date or an hour, such as %Y");
}

std::optional<ParsedTime> TimePattern::read(std::string_view given) const {
  std::string text(given);
  std::tm parts{};
  OwnParts own;
  for (const auto& [directive, before] : own_) {
    const char* const start = read_with_library(text, before, parts);
    if (start == nullptr) return std::nullopt;
    std::string_view rest = start;
    if (!own.take(directive, rest)) return std::nullopt;
    text.replace(static_cast<std::size_t>(start - text.data()),
                 static_cast<std::size_t>(rest.data() - start), 1, placeholder);
  }
  const char* const end = read_with_library(text, for_library_, parts);
  if (end == nullptr || !trim({end, text.data() + text.size()}).empty()) return std::nullopt;
  if (own.epoch)
    return std::abs(*own.epoch / 86400) > 2'900'000
               ? std::nullopt
               : std::optional(ParsedTime{{*own.epoch, true}, own.nanoseconds});
  const bool says_utc =
      !has("zZ") && (given_.ends_with('Z') || given_.ends_with("UTC") || given_.ends_with("GMT"));
  Civil civil{parts.tm_year + 1900,
              parts.tm_mon + 1,
              parts.tm_mday,
              parts.tm_hour,
              parts.tm_min,
              parts.tm_sec,
              says_utc ? 0 : own.offset,
              own.nanoseconds,
              has("cHIklMrRSTX")};
  if (civil.year < 1000 || !own.set_date(civil, has("aAuw") ? parts.tm_wday : 1))
    return std::nullopt;
  return civil.time();
}

std::string TimePattern::explain(std::string_view text) const {
  const bool has_long_number = std::search_n(text.begin(), text.end(), 4, true, [](char c, bool) {
                                 return is_digit(c);
                               }) != text.end();
  return fmt::format("{} is not a time in the --time-format {}{}{}", excerpt(text), excerpt(given_),
                     has("YF") && !has_long_number ? "; a year of two digits is %y" : "",
                     has("Z") ? "; %Z knows UTC, GMT, CET, CEST and the zones of the USA" : "");
}

}  // namespace rankfold::detail
