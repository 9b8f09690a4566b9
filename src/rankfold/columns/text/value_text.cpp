// Prints numbers, times, durations and nested values, as plain text and as JSON.

#include "rankfold/columns/text/value_text.h"

#include <cmath>
#include <cstring>

#include "rankfold/columns/row_codec.h"
#include "rankfold/columns/text/calendar.h"
#include "rankfold/columns/text/json_text.h"
#include "rankfold/columns/text/parse_time.h"

namespace rankfold::detail {
namespace {

template <class Float>
void append_float(Bytes& out, Float number) {
  out.end_at(fmt::format_to(out.room(32), FMT_COMPILE("{}"), std::isnan(number) ? NAN : number));
}

char* put_two_digits(char* to, std::int64_t value, char after) {
  const auto digits = static_cast<unsigned>(value);
  to[0] = static_cast<char>('0' + digits / 10);
  to[1] = static_cast<char>('0' + digits % 10);
  to[2] = after;
  return to + 3;
}

struct WholeAndFraction {
  std::int64_t seconds;
  std::int64_t nanoseconds;
};

WholeAndFraction split_seconds(const Decimal& time) {
  if (time.is_short() && static_cast<std::uint32_t>(time.scale) <= nanosecond_digits) {
    const auto digits = static_cast<std::int64_t>(time.digits);
    const std::int64_t unit = powers_of_ten[static_cast<std::size_t>(time.scale)];
    const std::int64_t seconds = divide_down(digits, unit);
    return {seconds, static_cast<std::int64_t>(time.digits - Int128{seconds} * unit) *
                         powers_of_ten[static_cast<std::size_t>(nanosecond_digits - time.scale)]};
  }
  const Int128 seconds = time.floor_at_scale(0);
  return {static_cast<std::int64_t>(seconds),
          static_cast<std::int64_t>(time.floor_at_scale(nanosecond_digits) -
                                    seconds * powers_of_ten[nanosecond_digits])};
}

void append_date(Bytes& out, std::int64_t days) {
  const CalendarDate date = date_of(days);
  char* to = out.room(32);
  to = date.year >= 0 && date.year <= 9999
           ? put_two_digits(put_two_digits(to, date.year / 100, 0) - 1, date.year % 100, '-')
           : fmt::format_to(to, FMT_COMPILE("{:04}-"), date.year);
  out.end_at(put_two_digits(put_two_digits(to, date.month, '-'), date.day, 0) - 1);
}

void append_clock(Bytes& out, WholeAndFraction clock) {
  const std::int64_t hours = clock.seconds / 3600;
  char* to = out.room(48);
  to = hours < 100 ? put_two_digits(to, hours, ':') : fmt::format_to(to, FMT_COMPILE("{}:"), hours);
  to = put_two_digits(put_two_digits(to, clock.seconds / 60 % 60, ':'), clock.seconds % 60, '.');
  if (clock.nanoseconds == 0) return out.end_at(to - 1);
  to = fmt::format_to(to, FMT_COMPILE("{:09}"), clock.nanoseconds);
  while (std::string_view(to - 3, 3) == "000") to -= 3;
  out.end_at(to);
}

void append_time(Bytes& out, const Decimal& seconds, const ColumnSpec& spec) {
  if (spec.type.id == TypeId::timestamp) {
    append_timestamp(out, seconds, spec.type.is_utc);
  } else {
    append_date(out, divide_down(split_seconds(seconds).seconds, seconds_in_day));
  }
  if (spec.style >= Style::to_minute)
    out.truncate(out.size() - (spec.style == Style::to_year ? 6 : 3));
}

void append_exact(Bytes& out, const Decimal& value, const ColumnSpec& spec) {
  switch (spec.type.family()) {
    case Family::boolean:
      return out.append(value.digits != 0 ? "true" : "false");
    case Family::time:
      return append_time(out, value, spec);
    case Family::duration:
      return append_duration(out, value);
    default:
      if (const auto digits =
              spec.style == Style::to_scale ? value.at_scale(spec.type.scale) : std::nullopt)
        return append_decimal(out, {*digits, spec.type.scale});
      return spec.style == Style::shortest ? append_shortest(out, value)
                                           : append_decimal(out, value);
  }
}

void append_real(Bytes& out, double real, bool is_single) {
  is_single ? append_number(out, static_cast<float>(real)) : append_number(out, real);
}

// `append` writes the value's text, which needs no escapes.
template <class Append>
void append_as_json(Bytes& out, const Type& type, bool is_finite, Append append) {
  const std::size_t start = out.size();
  const bool is_string = type.id >= TypeId::date && type.id <= TypeId::interval;
  if (is_string) out.push_back('"');
  append();
  if (is_string) out.push_back('"');
  if (is_finite) return;
  const char first = out.view()[start];
  out.truncate(start);
  out.append(json_for_non_finite(first == 'n' ? NAN : (first == '-' ? -HUGE_VAL : HUGE_VAL)));
}

void append_bytes_as_json(Bytes& out, std::string_view bytes, const Type& type) {
  type.id == TypeId::json ? out.append(bytes) : append_json_string(out, bytes);
}

// Moves past one value within a nested one; see row_codec.h.
void append_member(Bytes& out, const char*& at, const ColumnSpec& spec) {
  const Type& type = spec.type;
  if (*at == null_tag) {
    ++at;
    return out.append("null");
  }
  if (!type.is_nested()) {
    if (spec.holds_bytes()) return append_bytes_as_json(out, take_encoded_bytes(at), type);
    const EncodedNumber number = take_encoded_number(at);
    const bool is_finite = number.is_float ? std::isfinite(number.real) : number.exact.is_finite();
    return append_as_json(out, type, is_finite, [&] {
      number.is_float ? append_real(out, number.real, number.is_single)
                      : append_exact(out, number.exact, spec);
    });
  }

  ++at;
  out.push_back(type.id == TypeId::list ? '[' : '{');
  for (std::size_t i = 0; type.id == TypeId::record ? i < type.members.size() : *at++ != 0; ++i) {
    if (i > 0) out.push_back(',');
    if (type.id == TypeId::record) append_json_string(out, type.members[i].name);
    if (type.id == TypeId::map) {
      Bytes key;
      append_member(key, at, type.members[0]);
      key.view().starts_with('"') ? out.append(key.view()) : append_json_string(out, key.view());
    }
    if (type.id != TypeId::list) out.push_back(':');
    append_member(out, at, type.id == TypeId::record ? type.members[i] : type.members.back());
  }
  out.push_back(type.id == TypeId::list ? ']' : '}');
}

// The fraction is printed behind a 1, which keeps its zeros and then becomes the point.
void append_short_decimal(Bytes& out, std::int64_t digits, std::size_t scale) {
  const auto unit = static_cast<std::uint64_t>(powers_of_ten[scale]);
  const std::uint64_t magnitude =
      digits < 0 ? 0 - static_cast<std::uint64_t>(digits) : static_cast<std::uint64_t>(digits);
  char* const to = out.room(48);
  *to = '-';
  char* const point =
      fmt::format_to(to + (digits < 0 ? 1 : 0), FMT_COMPILE("{}"), magnitude / unit);
  out.end_at(fmt::format_to(point, FMT_COMPILE("{}"), unit + magnitude % unit));
  *point = '.';
}

}  // namespace

void append_number(Bytes& out, double number) { append_float(out, number); }
void append_number(Bytes& out, float number) { append_float(out, number); }

void append_decimal(Bytes& out, const Decimal& number) {
  if (number.scale == 0 && number.is_short())
    return append_number(out, static_cast<std::int64_t>(number.digits));
  if (number.is_short() && static_cast<std::uint32_t>(number.scale) < powers_of_ten.size())
    return append_short_decimal(out, static_cast<std::int64_t>(number.digits),
                                static_cast<std::size_t>(number.scale));
  const auto whole = number.scale < 0 ? number.at_scale(0) : number.digits;
  if (!whole || number.scale > most_decimal_digits ||
      (!Decimal{*whole}.is_short() && count_digits(*whole) > most_decimal_digits))
    return append_number(out, number.to_double());

  // The digits go after enough zeros for a fraction that starts with some.
  std::array<char, 2 * most_decimal_digits + 24> buffer;
  char* const start = buffer.data() + most_decimal_digits + 1;
  std::memset(buffer.data(), '0', most_decimal_digits + 1);
  const auto magnitude = static_cast<Uint128>(*whole < 0 ? -*whole : *whole);
  const char* const end =
      magnitude >> 64U == 0
          ? fmt::format_to(start, FMT_COMPILE("{}"), static_cast<std::uint64_t>(magnitude))
          : fmt::format_to(start, FMT_COMPILE("{}"), magnitude);
  const char* const point = end - std::max(number.scale, 0);
  if (*whole < 0) out.push_back('-');
  out.append({std::min<const char*>(start, point - 1), point});
  if (point == end) return;
  out.push_back('.');
  out.append({point, end});
}

void append_shortest(Bytes& out, const Decimal& number) {
  const Decimal trimmed = number.trimmed();
  if (!trimmed.is_finite()) return append_decimal(out, trimmed);
  // Between these, a double has no exponent.
  const int whole_digits = count_digits(trimmed.digits) - trimmed.scale;
  const double real = whole_digits > -4 && whole_digits <= 30 ? 0 : trimmed.to_double();
  real != 0 && compare(Decimal::of(real), trimmed) == 0 ? append_number(out, real)
                                                        : append_decimal(out, trimmed);
}

void append_timestamp(Bytes& out, const Decimal& seconds, bool is_utc) {
  WholeAndFraction clock = split_seconds(seconds);
  const std::int64_t days = divide_down(clock.seconds, seconds_in_day);
  clock.seconds -= days * seconds_in_day;
  append_date(out, days);
  out.push_back(is_utc ? 'T' : ' ');
  append_clock(out, clock);
  if (is_utc) out.push_back('Z');
}

void append_duration(Bytes& out, Decimal seconds, bool has_days) {
  if (seconds.digits < 0) {
    out.push_back('-');
    seconds.digits = -seconds.digits;
  }
  WholeAndFraction clock = split_seconds(seconds);
  if (has_days && clock.seconds >= seconds_in_day) {
    append_number(out, clock.seconds / seconds_in_day);
    out.push_back('-');
    clock.seconds %= seconds_in_day;
  }
  append_clock(out, clock);
}

void append_value_text(Bytes& out, const Column& column, std::size_t row, const ColumnSpec& spec) {
  if (column.physical == Physical::float64)
    return append_real(out, column.values<double>()[row], column.is_single);
  if (column.physical != Physical::bytes) return append_exact(out, column.decimal_at(row), spec);
  const char* at = column.texts()[row].data();
  spec.type.is_nested() ? append_member(out, at, spec) : out.append(column.texts()[row]);
}

void append_value_json(Bytes& out, const Column& column, std::size_t row, const ColumnSpec& spec) {
  if (column.physical == Physical::bytes && !spec.type.is_nested())
    return append_bytes_as_json(out, column.texts()[row], spec.type);
  const bool is_finite =
      column.physical == Physical::float64
          ? std::isfinite(column.values<double>()[row])
          : column.physical != Physical::decimal || column.values<Decimal>()[row].is_finite();
  append_as_json(out, spec.type, is_finite, [&] { append_value_text(out, column, row, spec); });
}

}  // namespace rankfold::detail
