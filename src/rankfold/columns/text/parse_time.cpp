// Parses times and durations. ISO 8601 and access-log times are matched eight bytes at a time
// (SWAR). All others go through a general parser, which takes the parts in any order.

#include "rankfold/columns/text/parse_time.h"

#include <array>

#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/columns/text/calendar.h"

namespace rankfold::detail {
namespace {

int value_of(std::string_view digits) {
  int value = 0;
  for (const char digit : digits.substr(0, 9)) value = 10 * value + (digit - '0');
  return value;
}

bool take(std::string_view& text, char c) {
  return text.starts_with(c) && (text.remove_prefix(1), true);
}

// From 1, or 0. At least three letters of a name must be given.
int index_in(std::string_view word, std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find_if(
      names, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

// Reads the parts of a date in whatever order they come.
class DateParser {
 public:
  DateParser(std::string_view text, DateOrder order) : text_(text), order_(order) {}

  std::optional<ParsedTime> parse() {
    while (valid_ && !text_.empty()) {
      const char c = text_.front();
      if (is_digit(c)) {
        read_number();
      } else if (is_letter(c)) {
        read_word(ascii_lower(take_while(text_, is_letter)));
      } else if (has_clock_ &&
                 (c == '+' || (c == '-' && (date_parts() == 3 || is_offset_before_year()))) &&
                 civil_.offset.value_or(0) == 0) {
        valid_ = (civil_.offset = take_offset(text_)).has_value();
      } else if (c == '(' && civil_.offset && text_.ends_with(')')) {  // the zone again, in words
        text_ = {};
      } else if (text_.starts_with("\u202f") || text_.starts_with("\u00a0")) {
        text_.remove_prefix(c == '\xc2' ? 2 : 3);
      } else {
        valid_ = std::string_view(" ,-/.:[]_").find(c) != npos;
        dotted_ |= c == '.' && count_ == 1;
        text_.remove_prefix(1);
      }
    }
    if (!valid_ || date_parts() != 3) return std::nullopt;
    civil_.has_clock = has_clock_;
    return assign_date() ? civil_.time() : std::nullopt;
  }

 private:
  std::size_t date_parts() const { return count_ + (civil_.month > 0 ? 1 : 0); }

  bool is_offset_before_year() const {
    const std::size_t blank = text_.find(' ');
    return date_parts() == 2 && blank != npos && blank >= 3 && is_digit(text_[1]);
  }

  void read_number() {
    const std::string_view digits = take_while(text_, is_digit);
    if (!has_clock_ && digits.size() <= 2 && (text_.starts_with(':') || date_parts() == 3)) {
      has_clock_ = true;
      civil_.hour = value_of(digits);
      for (int* part : {&civil_.minute, &civil_.second}) {
        if (!take(text_, ':') && !take(text_, '.')) return;
        const std::string_view two = take_while(text_, is_digit);
        valid_ &= !two.empty() && two.size() <= 2;
        *part = value_of(two);
      }
      read_fraction();
    } else if (date_parts() == 0 &&
               (digits.size() == 8 || digits.size() == 10 || digits.size() == 12 ||
                digits.size() == 14 || digits.size() == 17)) {
      numbers_ = {digits.substr(0, 4), digits.substr(4, 2), digits.substr(6, 2)};
      count_ = 3;
      if (digits.size() > 8) read_packed_clock(digits.substr(8));
    } else if (date_parts() == 3 && !has_clock_ && (digits.size() == 4 || digits.size() == 6)) {
      read_packed_clock(digits);
    } else if ((valid_ = count_ < 3 && digits.size() <= 4)) {
      numbers_.at(count_++) = digits;
    }
  }

  void read_packed_clock(std::string_view digits) {
    has_clock_ = true;
    civil_.hour = value_of(digits.substr(0, 2));
    civil_.minute = value_of(digits.substr(2, 2));
    civil_.second = value_of(digits.substr(std::min<std::size_t>(4, digits.size()), 2));
    read_fraction();
  }

  void read_fraction() {
    if (text_.size() > 1 && is_digit(text_[1]) && (take(text_, '.') || take(text_, ',')))
      civil_.nanoseconds = take_nanoseconds(text_);
  }

  void read_word(std::string_view word) {
    if (const int month =
            index_in(word, {"january", "february", "march", "april", "may", "june", "july",
                            "august", "september", "october", "november", "december"})) {
      valid_ = civil_.month < 0;
      civil_.month = month;
      return;
    }
    if (word == "am" || word == "pm") {
      valid_ = has_clock_ && civil_.hour <= 12;
      civil_.hour = civil_.hour % 12 + (word == "pm" ? 12 : 0);
      return;
    }
    if (const auto offset = offset_of_zone(word)) {
      civil_.offset = civil_.offset.value_or(*offset);
      return;
    }
    valid_ = word == "t" || word == "at" || word == "st" || word == "nd" || word == "rd" ||
             word == "th" ||
             index_in(word, {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
                             "sunday"}) > 0;
  }

  bool assign_date() {
    const bool has_choice =
        count_ == 3 && numbers_[0].size() != 4 && !(dotted_ && numbers_[2].size() == 4);

    if (has_choice && order_ == DateOrder::year_first &&
        (numbers_[0].size() != 2 || numbers_[2].size() > 2))
      return false;
    if (has_choice && order_ == DateOrder::month_first && dotted_) return false;
    const bool year_first =
        numbers_[0].size() == 4 || (has_choice && order_ == DateOrder::year_first);
    const std::string_view year = numbers_.at(year_first ? 0 : count_ - 1);
    if (year.size() == 4) civil_.year = value_of(year);
    if (year.size() == 2)
      civil_.year = value_of(year) + (value_of(year) < 69 ? 2000 : 1900);  // as in POSIX
    const std::size_t rest = year_first ? 1 : 0;
    const bool month_first =
        count_ == 3 && (year_first || (has_choice && order_ == DateOrder::month_first));
    civil_.day = value_of(numbers_.at(rest + (month_first ? 1 : 0)));
    if (count_ == 3) civil_.month = value_of(numbers_.at(rest + (month_first ? 0 : 1)));
    return true;
  }

  std::string_view text_;
  DateOrder order_;
  Civil civil_;
  std::array<std::string_view, 3> numbers_;
  std::size_t count_ = 0;
  bool has_clock_ = false;
  bool dotted_ = false;  // then the month is never first
  bool valid_ = true;
};

// Whether the eight bytes at `at` are like `shape`, in which 0 stands for a digit and ? for
// anything.
[[gnu::always_inline]] inline bool has_shape(const char* at, const char (&shape)[9]) {
  std::uint64_t slack = 0;  // added to what differs from the shape, it carries into the top bit
  std::uint64_t checked = 0;
#pragma GCC unroll 8
  for (unsigned i = 0; i < 8; ++i) {
    slack |= std::uint64_t{shape[i] == '0' ? 0x76U : 0x7fU} << 8 * i;
    checked |= std::uint64_t{shape[i] == '?' ? 0U : 0xffU} << 8 * i;
  }
  const std::uint64_t difference = (load<std::uint64_t>(at) ^ load<std::uint64_t>(shape)) & checked;
  return (((difference + slack) | difference) & 0x8080808080808080) == 0;
}

int two_at(const char* at) { return 10 * (at[0] - '0') + (at[1] - '0'); }

void read_clock(const char* at, Civil& civil) {
  civil.hour = two_at(at);
  civil.minute = two_at(at + 3);
  civil.second = two_at(at + 6);
}

// Its first day, and that of the next. Those of our time are looked up.
std::pair<std::int64_t, std::int64_t> bounds_of_month(int year, int month) {
  constexpr int first_year = 1900;
  constexpr auto start_of = [](int months) {
    return days_of({months / 12, static_cast<unsigned>(months % 12) + 1, 1});
  };
  static constexpr auto starts = [start_of] {
    std::array<std::int32_t, 200 * 12 + 1> all{};
    for (int months = 12 * first_year; std::int32_t & start : all)
      start = static_cast<std::int32_t>(start_of(months++));
    return all;
  }();
  const int months = 12 * year + month - 1;
  const auto place = static_cast<std::size_t>(months - 12 * first_year);
  if (place < starts.size() - 1) [[likely]]
    return {starts[place], starts[place + 1]};
  return {start_of(months), start_of(months + 1)};
}

// 2006-05-29, and perhaps 14:05:00 with a fraction and an offset.
bool read_iso_time(std::string_view text, Civil& civil) {
  const char* const at = text.data();
  if (!has_shape(at, "0000-00-") || !has_shape(at + 2, "00-00-00")) return false;
  civil = {100 * two_at(at) + two_at(at + 2), two_at(at + 5), two_at(at + 8)};
  civil.has_clock = text.size() > 10;
  if (!civil.has_clock) return true;
  if (text.size() < 19 || (at[10] != ' ' && at[10] != 'T') || !has_shape(at + 11, "00:00:00"))
    return false;
  read_clock(at + 11, civil);
  text.remove_prefix(19);
  if (text.size() > 1 && is_digit(text[1]) && take(text, '.'))
    civil.nanoseconds = take_nanoseconds(text);
  if (text.empty()) return true;
  civil.offset = take(text, 'Z') ? 0 : take_offset(text);
  return civil.offset && text.empty();
}

// 29/May/2006:14:05:00 +0200
bool read_log_time(std::string_view text, Civil& civil) {
  const char* const at = text.data();
  if (text.size() != 26 || !has_shape(at, "00/\?\?\?/0") || !has_shape(at + 7, "0000:00:") ||
      !has_shape(at + 12, "00:00:00") || !has_shape(at + 18, "00 ?0000"))
    return false;
  const std::size_t month =
      std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(text.substr(3, 3));
  civil = {100 * two_at(at + 7) + two_at(at + 9), static_cast<int>(month / 3) + 1, two_at(at)};
  read_clock(at + 12, civil);
  text.remove_prefix(21);
  civil.offset = take_offset(text);
  return month != npos && month % 3 == 0 && civil.offset;
}

// The unit follows from the number of digits. With few, it is more likely an id, a year or a
// spreadsheet's count of days than a time before March 1973. No unit is finer than nanoseconds.
std::optional<ParsedTime> parse_epoch(std::string_view whole, std::string_view fraction) {
  const auto count = parse_exactly<std::int64_t>(whole);
  if (!count || *count < 100'000'000 || whole.size() % 3 == 2 || whole.size() > 19)
    return std::nullopt;
  std::int64_t in_a_second = 1;
  for (std::size_t digits = whole.size(); digits > 11; digits -= 3) in_a_second *= 1000;
  const std::int64_t nanoseconds =
      (*count % in_a_second * powers_of_ten[nanosecond_digits] + take_nanoseconds(fraction)) /
      in_a_second;
  return ParsedTime{{*count / in_a_second, true}, static_cast<std::int32_t>(nanoseconds)};
}

bool has_century(std::string_view text) { return text.starts_with("19") || text.starts_with("20"); }

// Digits that may be epoch time, or a packed date with a short year or without minutes.
bool may_be_packed(std::string_view text) {
  return (text.size() == 10 ? has_century(text) || text[0] == '2'
                            : text.size() == 12 && !has_century(text)) &&
         all_digits(text);
}

}  // namespace

[[gnu::flatten]] std::optional<ParsedTime> Civil::time() const {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31)
    return std::nullopt;
  const auto [first, next] = bounds_of_month(year, month);
  const std::int64_t days = first + day - 1;
  const bool clock_ok =
      (hour < 24 || (hour == 24 && minute + second == 0)) && minute < 60 && second <= 60;
  if (days >= next || !clock_ok) return std::nullopt;
  // A leap second stays in its minute.
  const int clock = 3600 * hour + 60 * minute + std::min(second, 59) - offset.value_or(0);
  return ParsedTime{{seconds_in_day * days + clock, offset.has_value()}, nanoseconds, has_clock};
}

[[gnu::flatten]] bool parse_common_time(std::string_view text, ParsedTime& time) {
  Civil civil;
  if (text.size() < 10 || !(read_iso_time(text, civil) || read_log_time(text, civil))) return false;
  const auto checked = civil.time();
  if (checked) time = *checked;
  return checked.has_value();
}

std::int32_t take_nanoseconds(std::string_view& text) {
  const std::string_view digits = take_while(text, is_digit).substr(0, nanosecond_digits);
  return value_of(digits) *
         static_cast<std::int32_t>(powers_of_ten[std::size_t{nanosecond_digits} - digits.size()]);
}

std::string_view take_while(std::string_view& text, bool (*belongs)(char), std::size_t most) {
  std::size_t count = 0;
  while (count < std::min(most, text.size()) && belongs(text[count])) ++count;
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(count);
  return taken;
}

std::optional<int> offset_of_zone(std::string_view name) {
  for (const auto& [known, hours] : {std::pair{"z", 0},
                                     {"ut", 0},
                                     {"utc", 0},
                                     {"gmt", 0},
                                     {"est", -5},
                                     {"edt", -4},
                                     {"cst", -6},
                                     {"cdt", -5},
                                     {"mst", -7},
                                     {"mdt", -6},
                                     {"pst", -8},
                                     {"pdt", -7},
                                     {"cet", 1},
                                     {"cest", 2}}) {
    if (name == known) return 3600 * hours;
  }
  return std::nullopt;
}

std::optional<int> take_offset(std::string_view& text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  if (!take(text, '+') && !take(text, '-')) return std::nullopt;
  std::string_view hours = take_while(text, is_digit);
  std::string_view minutes = take(text, ':') ? take_while(text, is_digit) : "";
  if (hours.size() == 4 && minutes.empty()) {
    minutes = hours.substr(2);
    hours.remove_suffix(2);
  }
  if (hours.empty() || hours.size() > 2 || value_of(hours) > 23 || value_of(minutes) > 59)
    return std::nullopt;
  return sign * (3600 * value_of(hours) + 60 * value_of(minutes));
}

std::optional<ParsedTime> parse_time(std::string_view text, DateOrder order) {
  if (ParsedTime common; parse_common_time(text, common)) return common;
  if (may_be_packed(text)) {
    if (order == DateOrder::month_first) return std::nullopt;
    if (order == DateOrder::day_first) return parse_epoch(text, "");
    return DateParser((has_century(text) ? "" : "20") + std::string(text), order).parse();
  }
  std::string_view rest = text;
  const std::string_view whole = take_while(rest, is_digit);
  const bool number =
      !whole.empty() &&
      (rest.empty() || ((rest[0] == '.' || rest[0] == ',') && all_digits(rest.substr(1))));
  const bool packed_date = has_century(text) && (whole.size() == 8 || whole.size() == 12 ||
                                                 whole.size() == 14 || whole.size() == 17);
  return number && !packed_date ? parse_epoch(whole, rest.substr(rest.empty() ? 0 : 1))
                                : DateParser(text, order).parse();
}

bool needs_no_order(std::string_view text) {
  if (text.size() <= 4 || !is_digit(text[0])) return false;
  return is_letter(text[3]) ||
         (is_digit(text[1]) && is_digit(text[2]) && is_digit(text[3]) && !may_be_packed(text));
}

bool starts_with_date_name(std::string_view text) {
  constexpr std::string_view names =
      "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun ";
  if (text.size() < 4) return false;
  const std::uint32_t start = (load<std::uint32_t>(text.data()) & 0xffffff) | 0x20202020;
  bool is_one = false;
  for (std::size_t at = 0; at < names.size(); at += 4)
    is_one |= start == load<std::uint32_t>(&names[at]);
  return is_one;
}

std::optional<ParsedTime> parse_month(std::string_view text) {
  if (text.size() != 7 || text[4] != '-' || !all_digits(text.substr(0, 4)) ||
      !all_digits(text.substr(5)))
    return std::nullopt;
  return Civil{
      .year = value_of(text.substr(0, 4)), .month = two_at(&text[5]), .day = 1, .has_clock = false}
      .time();
}

std::optional<ParsedDuration> parse_duration(std::string_view text) {
  const bool is_negative = take(text, '-');
  std::string_view first = take_while(text, is_digit, 9);
  const bool has_days = !first.empty() && take(text, '-');
  const std::int64_t days = has_days ? value_of(first) : 0;
  if (has_days) first = take_while(text, is_digit, 9);
  if (first.empty()) return std::nullopt;

  std::int64_t seconds = value_of(first);
  int parts = 1;
  for (; parts < 3 && take(text, ':'); ++parts) {
    const std::string_view two = take_while(text, is_digit);
    if (two.size() != 2 || value_of(two) > 59) return std::nullopt;
    seconds = 60 * seconds + value_of(two);
  }
  const bool has_fraction = text.size() > 1 && take(text, '.');
  const ParsedTime length{{days * seconds_in_day + seconds, false},
                          has_fraction ? take_nanoseconds(text) : 0};
  // Without a fraction, 14:05 may be hours or minutes.
  if (!text.empty() || (parts < 3 && !(parts == 2 && has_fraction && !has_days)))
    return std::nullopt;
  Decimal total = length.in_seconds();
  if (is_negative) total.digits = -total.digits;
  return ParsedDuration{total, is_negative ? -days : days,
                        parts == 3 && !has_days && !is_negative && seconds < seconds_in_day};
}

Times times_in(std::string_view text, Candidates orders) {
  Times times;
  for (const DateOrder order :
       {DateOrder::day_first, DateOrder::month_first, DateOrder::year_first}) {
    const auto bit = static_cast<Candidates>(1U << static_cast<unsigned>(order));
    const auto time = (orders & bit) != 0 ? parse_time(text, order) : std::nullopt;
    if (!time) continue;
    times.differ |= times.candidates != 0 && time->seconds != times.time.seconds;
    times.candidates |= bit;
    times.time = *time;
  }
  return times;
}

}  // namespace rankfold::detail
