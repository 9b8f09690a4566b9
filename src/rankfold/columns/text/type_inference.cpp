// Type inference by counting: each cell is classified, and the majority gives the column's type.
// Counts can be added, so the result does not depend on the shards.

#include "rankfold/columns/text/type_inference.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "rankfold/base/public/error.h"
#include "rankfold/columns/text/json_text.h"

namespace rankfold::detail {
namespace {

// A quick test that is true for most words and for nothing else, so that they skip the parsers.
// Other cells that start with a letter, such as NA, true, inf or a month's name, are told by their
// first three letters.
[[gnu::always_inline]] inline bool is_plainly_word(std::string_view cell) {
  constexpr auto code_of = [](std::uint32_t letters) {
    return (letters & 31U) | (letters >> 3U & 31U << 5U) | (letters >> 6U & 31U << 10U);
  };
  static constexpr auto may_be_other = [code_of] {
    constexpr std::string_view starts =
        "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun "
        "inf nan nat nul non nil und unk tru fal n/a n.a ";
    std::array<std::uint64_t, 512> bits{};
    for (std::size_t at = 0; at < starts.size(); at += 4) {
      const std::uint32_t code = code_of(
          static_cast<std::uint32_t>(starts[at] | starts[at + 1] << 8 | starts[at + 2] << 16));
      bits[code / 64] |= std::uint64_t{1} << code % 64;
    }
    return bits;
  }();
  const auto start = static_cast<std::uint32_t>(load_short(cell.substr(0, 16))[0]);
  const char first = static_cast<char>(start);
  if (cell.empty() ||
      !(is_letter(first) | (first == '/') | (first == '_') | (first == '@') | (first == '{')))
    return false;
  if (cell.size() < 3) return (first | 0x20) != 'n';
  const std::uint32_t code = code_of(start);
  return (may_be_other[code / 64] >> code % 64 & 1U) == 0 ||
         (cell.size() > 9 && !starts_with_date_name(cell));
}

// Digits and three dots, as in 10.0.0.1, unless the dots could separate thousands.
[[gnu::always_inline]] inline bool is_plainly_address(std::string_view cell) {
  if (cell.size() < 7 || cell.size() > 15) return false;
  const auto bytes = std::bit_cast<SixteenBytes>(load_short(cell));
  const unsigned all = (1U << cell.size()) - 1;
  const unsigned dots = bits_set_in(bytes == '.') & all;
  const unsigned digits = bits_set_in((bytes >= '0') & (bytes <= '9')) & all;
  return (dots | digits) == all && std::popcount(dots) == 3 && dots << (16 - cell.size()) != 0x1110;
}

// Versions and addresses, some of which would pass for dates.
bool is_dotted_name(std::string_view cell) {
  const auto dots = std::ranges::count(cell, '.');
  return (dots == 2 && cell.size() < 8) ||
         (dots > 2 && cell.find_first_not_of("0123456789.") == npos);
}

}  // namespace

DeclaredType DeclaredType::named(std::string_view name) {
  using enum TypeId;
  static const std::map<std::string, TypeId, std::less<>> types{
      {"text", text},       {"string", text},     {"varchar", text},        {"boolean", boolean},
      {"bool", boolean},    {"integer", integer}, {"int", integer},         {"bigint", integer},
      {"decimal", decimal}, {"number", decimal},  {"float", real},          {"double", real},
      {"date", date},       {"time", time},       {"timestamp", timestamp}, {"interval", interval},
      {"size", integer}};
  const auto found = types.find(ascii_lower(name));
  if (found != types.end()) return {found->second, found->first == "size"};
  throw UsageError(excerpt(name) +
                   " is not a type; choose text, boolean, integer, decimal, float, date, time, "
                   "timestamp, interval or size");
}

void CellCounts::raise(Maximum kind, std::int64_t value) {
  maxima[kind] =
      std::max(maxima[kind], static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0)));
}

void CellCounts::add_number(const ParsedNumber& number) {
  ++counts[numbers];
  counts[verbatim] += number.is_adorned || (number.is_integer && number.is_float) ? 1U : 0U;
  counts[fractions] += number.is_integer ? 0U : 1U;
  counts[floats] += number.is_float ? 1U : 0U;
  counts[long_integers] += number.is_integer && !number.value.is_short() ? 1U : 0U;
  if (!number.value.is_finite()) return;
  const int length = count_digits(number.value.digits);
  raise(whole_digits, std::max(1, length - number.value.scale));
  raise(scale, number.value.scale);
  if (!number.is_integer) raise(digits, count_digits(number.value.trimmed().digits));
}

void CellCounts::add_fraction_of_second(const Decimal& seconds) {
  if (seconds.scale > 0) raise(scale_of_times, seconds.trimmed().scale);
}

void CellCounts::add_time(const ParsedTime& time) {
  ++counts[times];
  counts[clocks] += time.has_clock ? 1U : 0U;
  counts[offsets] += time.absolute ? 1U : 0U;
  if (time.nanoseconds % 1000 != 0) raise(scale_of_times, nanosecond_digits);
}

bool CellCounts::add_if_number(std::string_view cell, const CellParser& parser) {
  const NumberReading reading = parser.read_number(cell);
  if (reading.problem != Problem::none && reading.problem != Problem::ambiguous) return false;
  add_number(reading);
  counts[ambiguous] += reading.problem == Problem::ambiguous ? 1U : 0U;
  counts[either_marks] += decimal_mark_in(cell) == DecimalMark::either ? 1U : 0U;
  counts[shown_points] += reading.shown == point_only ? 1U : 0U;
  counts[shown_commas] += reading.shown == comma_only ? 1U : 0U;
  counts[assumed_points] += reading.assumed == point_only ? 1U : 0U;
  counts[assumed_commas] += reading.assumed == comma_only ? 1U : 0U;
  counts[guesses] += reading.is_guess ? 1U : 0U;
  return true;
}

bool CellCounts::add_if_time(std::string_view cell, const CellParser& parser) {
  if (!parser.pattern() && (cell.size() > 100 || is_dotted_name(cell))) return false;
  const TimeReading reading = parser.read_time(cell);
  if (reading.problem != Problem::none && reading.problem != Problem::ambiguous) return false;
  add_time(reading);
  counts[ambiguous] += reading.problem == Problem::ambiguous ? 1U : 0U;
  counts[verbatim] += reading.is_month ? 1U : 0U;
  return true;
}

void CellCounts::add_cell(std::string_view cell, const CellParser& parser) {
  // Digits are a number, unless --time-format makes a date of them.
  const auto& pattern = parser.pattern();
  if (pattern && !pattern->is_epoch() && cell.size() >= 8 && add_if_time(cell, parser)) return;
  if (cell.empty() || marks_missing(cell)) return void(++counts[missing_marks]);
  if (parse_boolean(cell)) return void(++counts[booleans]);
  if (add_if_number(cell, parser)) return;
  if (const auto length = parse_duration(cell)) {
    ++counts[durations];
    counts[long_durations] += length->may_be_clock ? 0U : 1U;
    return add_fraction_of_second(length->seconds);
  }
  if (!add_if_time(cell, parser)) ++counts[words];
}

void CellCounts::add_json(std::string_view value, const CellParser& parser) {
  Bytes cell;
  const CellType type = append_json_cell(cell, value);
  const auto number = type == CellType::integer || type == CellType::real || is_letter(value.back())
                          ? parse_decimal(value[0] == '{' ? cell.view() : value, false)
                          : std::nullopt;
  if (number) return add_number(*number);
  if (type == CellType::json) return void(++counts[nested]);
  counts[strings] += type == CellType::text ? 1U : 0U;
  add_cell(cell.view(), parser);
}

// Each loop keeps its counts in registers, and leaves what it does not know to add_other().
[[gnu::flatten]] void CellCounts::add(const Column& cells, Storage storage,
                                      const CellParser& parser, Family likely) {
  const bool is_json = storage == Storage::json;
  const auto add_each = [&](auto add_quickly) {
    const std::span<const std::string_view> values = cells.texts();
    std::uint64_t added = 0;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (add_quickly(values[row])) [[likely]] {
        ++added;
      } else if (!cells.is_null(row)) {
        add_other(values[row], is_json, parser);
      }
    }
    return added;
  };
  const auto add_strings = [&](auto add_quickly) {
    if (!is_json) return add_each(add_quickly);
    const std::uint64_t added = add_each([&](std::string_view value) {
      return value.starts_with('"') && add_quickly(value.substr(1, value.size() - 2));
    });
    counts[strings] += added;
    return added;
  };

  if (parser.pattern()) likely = Family::none;
  if (likely == Family::number) {
    const char mark = is_json ? '.' : parser.decimal_mark();
    std::uint64_t with_fraction = 0;
    std::uint64_t with_either_mark = 0;
    std::uint32_t most_whole = 0;
    std::uint32_t most_scale = 0;
    const std::uint64_t added = add_each([&](std::string_view cell) {
      PlainNumber plain;
      if (!parse_plain(cell, mark, plain) || is_padded(cell, plain) ||
          plain.whole_digits + plain.scale >= 18)
        return false;
      with_fraction += plain.scale > 0 ? 1U : 0U;
      const bool starts_above_zero = cell[cell[0] == '-' ? 1 : 0] != '0';
      with_either_mark +=
          ((plain.scale == 3) & (plain.whole_digits <= 3) & starts_above_zero) ? 1U : 0U;
      most_whole = std::max(most_whole, plain.whole_digits);
      most_scale = std::max(most_scale, plain.scale);
      return true;
    });
    counts[numbers] += added;
    counts[fractions] += with_fraction;
    counts[either_marks] += is_json ? 0 : with_either_mark;
    raise(whole_digits, most_whole);
    raise(scale, most_scale);
  } else if (likely == Family::time) {
    add_strings([this](std::string_view cell) {
      ParsedTime time;
      return parse_common_time(cell, time) && (add_time(time), true);
    });
  } else {
    const std::uint64_t added = add_strings([is_open = !parser.pattern()](std::string_view cell) {
      return is_open && (is_plainly_word(cell) || is_plainly_address(cell));
    });
    counts[words] += added;
  }
}

[[gnu::noinline]] void CellCounts::add_other(std::string_view cell, bool is_json,
                                             const CellParser& parser) {
  is_json ? add_json(cell, parser) : add_cell(cell, parser);
}

CellCounts operator+(CellCounts a, const CellCounts& b) {
  std::ranges::transform(a.counts, b.counts, a.counts.begin(), std::plus{});
  std::ranges::transform(a.maxima, b.maxima, a.maxima.begin(), std::ranges::max);
  return a;
}

std::uint64_t CellCounts::of_family(Family family) const {
  if (family == Family::none) return 0;
  if (family == Family::text) return counts[words] + counts[nested];
  return counts[static_cast<std::size_t>(family) - static_cast<std::size_t>(Family::boolean)];
}

std::uint64_t CellCounts::values() const {
  return std::accumulate(counts.begin(), counts.begin() + missing_marks, std::uint64_t{0});
}

Family CellCounts::family() const {
  if (values() == 0) return counts[strings] > 0 ? Family::text : Family::none;
  for (const Family family : {Family::number, Family::time, Family::duration, Family::boolean}) {
    if (2 * of_family(family) >= values()) return family;
  }
  return Family::text;
}

Type CellCounts::type_in(Family family, Storage storage) const {
  constexpr std::uint64_t digits_of_double = 17;
  const std::uint8_t scale_of_seconds = maxima[scale_of_times] > 6 ? nanosecond_digits : 6;
  switch (family) {
    case Family::none:
      return {TypeId::null};
    case Family::boolean:
      return {TypeId::boolean};
    case Family::number:
      if (counts[fractions] + counts[long_integers] == 0) return Type::integer();
      // JSON's writers mean a double by a fraction.
      if (counts[floats] > 0 ||
          (storage == Storage::json && counts[fractions] > 0 &&
           std::max(maxima[digits], maxima[whole_digits]) <= digits_of_double))
        return Type::real();
      return Type::decimal(static_cast<int>(maxima[whole_digits]), static_cast<int>(maxima[scale]));
    case Family::time:
      if (counts[clocks] == 0) return {TypeId::date};
      return {TypeId::timestamp, 0, scale_of_seconds, counts[offsets] > 0};
    case Family::duration:
      return {counts[long_durations] > 0 ? TypeId::interval : TypeId::time, 0, scale_of_seconds};
    default:
      return {counts[nested] > 0 && counts[nested] == values() + counts[missing_marks]
                  ? TypeId::json
                  : TypeId::text};
  }
}

void CellCounts::describe(ColumnSpec& spec, const std::optional<DeclaredType>& declared) const {
  if (declared) {
    const Family family = Type{declared->id}.family();
    const Type found = type_in(family, Storage::text);
    spec.type = {declared->id};
    if (declared->id == TypeId::real) spec.type = Type::real();
    if (declared->id == TypeId::integer)
      spec.type = counts[long_integers] > 0 ? found : Type::integer();
    if (declared->id == TypeId::decimal)
      spec.type =
          Type::decimal(static_cast<int>(maxima[whole_digits]), static_cast<int>(maxima[scale]));
    if (declared->id >= TypeId::timestamp && declared->id <= TypeId::interval) {
      spec.type.scale = std::max<std::uint8_t>(found.scale, 6);
      spec.type.is_utc = found.is_utc;
    }
    spec.is_written_as_text = false;
    return;
  }

  const Family most = family();
  spec.type = type_in(most, spec.storage);
  const bool has_points = counts[shown_points] + counts[assumed_points] > 0;
  const bool has_commas = counts[shown_commas] + counts[assumed_commas] > 0;
  const bool has_ambiguity =
      counts[ambiguous] > 0 || (has_points && has_commas) ||
      (counts[guesses] > 0 && counts[shown_points] + counts[shown_commas] == 0);
  // JSON has no other way to write a time, but a string such as "NA" or "7" is meant as one.
  const bool has_strings = most == Family::time || most == Family::duration
                               ? counts[strings] > 0 && counts[missing_marks] > 0
                               : counts[strings] > 0;
  spec.is_written_as_text =
      most != Family::text &&
      (has_others_than(most) || counts[verbatim] > 0 || has_ambiguity || has_strings ||
       (counts[offsets] > 0 && counts[offsets] < counts[times]));
}

}  // namespace rankfold::detail
