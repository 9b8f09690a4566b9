// Reads cells as numbers and times under a column's locale, and records which decimal marks and
// date orders they rule out.

#include "rankfold/columns/text/cell_parser.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {
namespace {

std::string explain_ambiguous_mark(std::string_view cell) {
  return excerpt(cell) +
         " may have a decimal mark or a thousands separator; choose with --decimal point or "
         "--decimal comma";
}

std::string explain_ambiguous_order(std::string_view cell, Candidates orders) {
  const bool year_is_open = (orders & 4U) != 0;
  const char* const choices =
      all_digits(cell)
          ? "be epoch time or a date; choose with --time-format, such as %s or %Y%m%d%H"
      : year_is_open
          ? "have the year first or last; choose with --time-format, such as '%y-%m-%d %H:%M'"
          : "have the day or the month first; choose with --time-format, such as '%d/%m/%Y %H:%M'";
  return fmt::format("{} may {}", excerpt(cell), choices);
}

bool equals_in_any_case(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, {}, [](char c) { return ascii_lower(c); });
}

Problem problem_of_other(std::string_view cell) {
  return cell.empty() || marks_missing(cell) ? Problem::missing : Problem::other_kind;
}

}  // namespace

bool marks_missing(std::string_view cell) {
  if (cell.empty() || cell.size() > 9 || is_digit(cell.back())) return false;
  constexpr std::array<std::string_view, 19> marks{
      "na",  "n/a",  "n.a.", "#n/a",      "<na>",    "nan", "-nan", "nat", "null", "(null)",
      "\\n", "none", "nil",  "undefined", "unknown", "-",   "--",   ".",   "?"};
  return std::ranges::any_of(marks,
                             [&](std::string_view mark) { return equals_in_any_case(cell, mark); });
}

std::optional<bool> parse_boolean(std::string_view cell) {
  if (equals_in_any_case(cell, "true")) return true;
  return equals_in_any_case(cell, "false") ? std::optional(false) : std::nullopt;
}

Number number_of(const ParsedNumber& finite) {
  const bool is_whole =
      finite.is_integer && !finite.is_float && count_digits(finite.value.digits) <= 30;
  return {finite.value.to_double(), is_whole ? std::optional(finite.value.digits) : std::nullopt,
          finite.is_integer && !is_whole};
}

void CandidatesSeen::add(const CandidatesSeen& other) {
  marks &= other.marks;
  assumed_marks &= other.assumed_marks;
  orders &= other.orders;
  if (guessed.empty() || (!other.guessed.empty() && other.guessed < guessed))
    guessed = other.guessed;
}

void CandidatesSeen::check(const std::string& table) const {
  if (orders == 0)
    throw Error(table + " has dates in more than one order; choose one with --time-format");
  if (marks == 0)
    throw Error(table +
                " has both decimal points and decimal commas; choose with --decimal point or "
                "--decimal comma");
  if ((marks & assumed_marks) == 0)
    throw Error(fmt::format("{} shows only far below its start that it needs --decimal {}", table,
                            marks == comma_only ? "comma" : "point"));
  if (!guessed.empty() && marks == any_mark)
    throw Error(table + ": " + explain_ambiguous_mark(guessed));
}

CellParser::CellParser(Locale locale) : locale_(std::move(locale)) {
  if (!locale_.time_format.empty()) pattern_.emplace(locale_.time_format);
}

NumberReading CellParser::read_number(std::string_view cell) const {
  NumberReading reading;
  if (const auto size = locale_.has_sizes ? parse_size(cell) : std::nullopt) {
    reading.value = {*size, 0};
    reading.is_integer = true;
    return reading;
  }

  Candidates mark = locale_.marks;
  if (mark == any_mark) {
    const DecimalMark shown = decimal_mark_in(cell);
    mark = reading.shown = candidates_of(shown);
    if (shown == DecimalMark::either) {
      mark = reading.assumed = locale_.likely_mark();
      // 1.234 means 1234 only in a file whose other columns, or whose separator, suggest decimal
      // commas.
      reading.is_guess = !std::has_single_bit(locale_.marks_of_other_columns) &&
                         (!locale_.point_is_usual || cell.find(',') != npos);
      if (reading.is_guess && locale_.has_ambiguous_marks) reading.problem = Problem::ambiguous;
    }
  }
  const auto number = parse_decimal(cell, mark == comma_only);
  if (number) static_cast<ParsedNumber&>(reading) = *number;
  if (!number) reading.problem = problem_of_other(cell);
  return reading;
}

TimeReading CellParser::read_time(std::string_view cell) const {
  if (pattern_) {
    const auto time = pattern_->read(cell);
    return time ? TimeReading{*time} : TimeReading{{}, problem_of_other(cell)};
  }
  if (needs_no_order(cell)) {
    if (const auto time = parse_time(cell, DateOrder::day_first)) return {*time};
    if (const auto month = parse_month(cell)) return {*month, Problem::none, any_order, true};
  }
  const Times times = times_in(cell, locale_.orders);
  if (times.candidates == 0) return {{}, problem_of_other(cell)};
  return {times.time, times.differ ? Problem::ambiguous : Problem::none,
          times.candidates == locale_.orders ? any_order : times.candidates};
}

std::string CellParser::explain(Family wanted, std::string_view cell,
                                bool names_type_option) const {
  const std::string see_type = names_type_option ? "; see --type" : "";
  if (wanted == Family::boolean) return excerpt(cell) + " is neither true nor false" + see_type;
  if (wanted == Family::duration)
    return excerpt(cell) + " is not an interval such as 1-02:03:04" + see_type;
  if (wanted == Family::number) {
    if (read_number(cell).problem == Problem::ambiguous) return explain_ambiguous_mark(cell);
    return excerpt(cell) + (is_number(cell)
                                ? " has another decimal mark than the rest; see --decimal"
                                : " is not a number" + see_type);
  }
  if (pattern_) return pattern_->explain(cell);
  if (const Times times = times_in(cell, locale_.orders); times.differ)
    return explain_ambiguous_order(cell, times.candidates);
  return excerpt(cell) + (times_in(cell).candidates != 0
                              ? " has its parts in another order than the rest; see --time-format"
                              : std::string(" is not a time; see --time-format") +
                                    (names_type_option ? " and --type" : ""));
}

void CellParser::rely_on(const NumberReading& reading, std::string_view cell) {
  seen_.marks &= reading.shown;
  seen_.assumed_marks &= reading.assumed;
  if (reading.is_guess && (seen_.guessed.empty() || cell < seen_.guessed)) seen_.guessed = cell;
}

void CellParser::refuse(Family wanted, std::string_view cell, Problem problem) const {
  if (problem == Problem::ambiguous) throw UnskippableRecord(explain(wanted, cell, false));
  throw BadRecord(explain(wanted, cell, false));
}

Number CellParser::number(std::string_view cell) {
  if (PlainNumber plain; parse_plain(cell, decimal_mark(), plain))
    return number_of({{plain.digits, static_cast<std::int32_t>(plain.scale)}, plain.scale == 0});
  const NumberReading reading = read_number(cell);
  if (reading.problem != Problem::none || !reading.value.is_finite())
    refuse(Family::number, cell, reading.problem);
  rely_on(reading, cell);
  return number_of(reading);
}

Time CellParser::time(std::string_view cell) {
  const TimeReading reading = read_time(cell);
  if (reading.problem != Problem::none) refuse(Family::time, cell, reading.problem);
  rely_on(reading);
  return {reading.seconds, reading.absolute};
}

}  // namespace rankfold::detail
