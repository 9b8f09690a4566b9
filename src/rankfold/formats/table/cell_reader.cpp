#include "rankfold/formats/table/cell_reader.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"

namespace rankfold {
namespace {

bool decides(Convention evidence) {
  return evidence == Convention::first || evidence == Convention::second;
}

// Such as 1.234, which is a thousand and more only where decimal commas are at home.
bool has_only_point(std::string_view cell) { return cell.find(',') == npos; }

}  // namespace

void CellReader::learn(const std::vector<HeadRow>& rows, const TableLayout& layout,
                       const std::vector<Field>& fields) {
  point_is_usual_ = layout.dialect.separator != ';';
  if (std::ranges::count(fields, Field::Use::text, &Field::use) == std::ssize(fields)) return;
  bool doubtful_points = false;
  for (const HeadRow& row : rows) {
    for (std::size_t field = 0; field < fields.size(); ++field) {
      if (layout.columns[field] >= row.cells.size() || fields[field].use == Field::Use::text)
        continue;
      const std::string& cell = row.cells[layout.columns[field]];
      const bool is_time = fields[field].use == Field::Use::time;
      const Convention evidence = is_time ? date_order_in(cell) : decimal_mark_in(cell);
      Convention& known = is_time ? date_order_ : decimal_;
      if (known == Convention::any && decides(evidence)) known = evidence;
      doubtful_points |= !is_time && evidence == Convention::either && has_only_point(cell);
    }
    for (const std::string& cell : row.cells) {
      const Convention evidence = decimal_mark_in(cell);
      if (decides(evidence))
        other_columns_ = other_columns_ == Convention::any || other_columns_ == evidence
                             ? evidence
                             : Convention::either;
    }
  }
  if (decimal_ == Convention::any && doubtful_points && point_is_usual_ &&
      other_columns_ != Convention::second)
    decimal_ = Convention::first;
}

// Returns `either` if nothing in the file decides.
Convention CellReader::settle(Convention& known, Field::Use use,
                              Convention (*evidence_in)(std::string_view), std::string_view cell) {
  const Convention own = known == Convention::any ? evidence_in(cell) : Convention::any;
  if (own == Convention::any) return known;
  const bool scanned =
      scan_(use, [&](std::string_view other) { return decides(known = evidence_in(other)); });
  if (!decides(known)) known = scanned ? Convention::either : own;
  return known;
}

Number CellReader::number(std::string_view cell) {
  if (const auto plain = parse_exactly<std::int64_t>(cell))
    return {static_cast<double>(*plain), *plain};
  if (settle(decimal_, Field::Use::number, decimal_mark_in, cell) == Convention::either) {
    if (decides(other_columns_)) {
      decimal_ = other_columns_;
    } else if (point_is_usual_ && has_only_point(cell)) {
      decimal_ = Convention::first;
    } else {
      throw std::runtime_error(
          fmt::format("{} may have a decimal mark or a thousands separator; choose with --decimal "
                      "point or --decimal comma",
                      excerpt(cell)));
    }
  }
  if (const auto number = parse_number(cell, decimal_ == Convention::second)) return *number;
  throw BadRecord(excerpt(cell) + (is_number(cell)
                                       ? " has another decimal mark than the rest; see --decimal"
                                       : " is not a number"));
}

Time CellReader::time(std::string_view cell) {
  if (!format_.time_format.empty()) {
    if (const auto time = parse_time(cell, format_.time_format)) return *time;
    throw BadRecord(excerpt(cell) + " is not a time in the --time-format " +
                    excerpt(format_.time_format));
  }
  // A cell that starts with a year or a long number, or with day and name, leaves no doubt.
  const bool clear =
      cell.size() > 4 && (is_digit(cell[2]) ? is_digit(cell[1]) && is_digit(cell[0])
                                            : is_digit(cell[0]) && is_letter(cell[3]));
  if (!clear && settle(date_order_, Field::Use::time, date_order_in, cell) == Convention::either) {
    throw std::runtime_error(
        fmt::format("{} may have the day or the month first; choose with --time-format, such as "
                    "'%d/%m/%Y %H:%M'",
                    excerpt(cell)));
  }
  if (const auto time = parse_time(cell, date_order_ == Convention::second)) return *time;
  throw BadRecord(excerpt(cell) +
                  (decides(date_order_in(cell))
                       ? " has day and month in another order than the rest"
                       : " is not a time") +
                  "; see --time-format");
}

}  // namespace rankfold
