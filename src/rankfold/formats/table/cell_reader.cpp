#include "rankfold/formats/table/cell_reader.h"

#include <fmt/format.h>

#include <bit>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

constexpr Readings point_only = 1;
constexpr Readings comma_only = 2;

std::string doubt_about_mark(std::string_view cell) {
  return excerpt(cell) +
         " may have a decimal mark or a thousands separator; choose with --decimal point or "
         "--decimal comma";
}

}  // namespace

Readings readings_of(DecimalMark mark) {
  if (mark == DecimalMark::point) return point_only;
  return mark == DecimalMark::comma ? comma_only : any_mark;
}

void SpellingsSeen::add(const SpellingsSeen& other) {
  marks &= other.marks;
  assumed_marks &= other.assumed_marks;
  orders &= other.orders;
  if (guessed.empty() || (!other.guessed.empty() && other.guessed < guessed))
    guessed = other.guessed;
}

void SpellingsSeen::check(const std::string& table) const {
  if (orders == 0)
    throw Error(table + " has dates in more than one order; choose one with --time-format");
  if (marks == 0)
    throw Error(table +
                " has both decimal points and decimal commas; choose with --decimal point or "
                "--decimal comma");
  if ((marks & assumed_marks) == 0)
    throw Error(fmt::format("{} shows only far below its start that it needs --decimal {}", table,
                            marks == comma_only ? "comma" : "point"));
  if (!guessed.empty() && marks == any_mark) throw Error(table + ": " + doubt_about_mark(guessed));
}

CellReader::CellReader(const TableFormat& format, const Spelling& spelling) : spelling_(spelling) {
  if (format.decimal != DecimalMark::any) spelling_.marks = readings_of(format.decimal);
  if (!format.time_format.empty()) pattern_.emplace(format.time_format);
}

Readings CellReader::mark_for(std::string_view cell) {
  const DecimalMark shown = decimal_mark_in(cell);
  if (shown != DecimalMark::either) {
    seen_.marks &= readings_of(shown);
    return readings_of(shown);
  }
  Readings assumed = spelling_.marks_of_other_columns;
  if (!std::has_single_bit(assumed)) {
    assumed = spelling_.point_is_usual ? point_only : comma_only;
    // 1.234 is a thousand and more only where decimal commas are at home.
    if (!spelling_.point_is_usual || cell.find(',') != npos) {
      if (spelling_.doubts_marks) throw std::runtime_error(doubt_about_mark(cell));
      if (seen_.guessed.empty() || cell < seen_.guessed) seen_.guessed = cell;
    }
  }
  seen_.assumed_marks &= assumed;
  return assumed;
}

Number CellReader::number(std::string_view cell) {
  if (const auto plain = parse_exactly<std::int64_t>(cell))
    return {static_cast<double>(*plain), *plain};
  const Readings mark = spelling_.marks == any_mark ? mark_for(cell) : spelling_.marks;
  if (const auto number = parse_number(cell, mark == comma_only)) return *number;
  throw BadRecord(excerpt(cell) + (is_number(cell)
                                       ? " has another decimal mark than the rest; see --decimal"
                                       : " is not a number"));
}

Time CellReader::time(std::string_view cell) {
  if (pattern_) return pattern_->parse(cell);
  if (needs_no_order(cell)) {
    if (const auto time = parse_time(cell, DateOrder::day_first)) return *time;
  }
  const Times times = times_in(cell, spelling_.orders);
  if (times.readings == 0) {
    throw BadRecord(excerpt(cell) +
                    (times_in(cell).readings != 0 ? " has its parts in another order than the rest"
                                                  : " is not a time") +
                    "; see --time-format");
  }
  if (times.differ) {
    const bool year_is_open = (times.readings & 4U) != 0;
    const char* const choices =
        all_digits(cell)
            ? "be epoch time or a date; choose with --time-format, such as %s or %Y%m%d%H"
        : year_is_open
            ? "have the year first or last; choose with --time-format, such as '%y-%m-%d %H:%M'"
            : "have the day or the month first; choose with --time-format, such as '%d/%m/%Y "
              "%H:%M'";
    throw std::runtime_error(fmt::format("{} may {}", excerpt(cell), choices));
  }
  if (times.readings != spelling_.orders) seen_.orders &= times.readings;
  return times.time;
}

}  // namespace rankfold::detail
