#include "rankfold/formats/table/cell_reader.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

template <class Reading>
bool decides(Reading evidence) {
  return evidence != Reading::any && evidence != Reading::either;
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
      if (fields[field].use == Field::Use::time) {
        const DateOrder evidence = date_order_in(cell);
        if (date_order_ == DateOrder::any && decides(evidence)) date_order_ = evidence;
        continue;
      }
      const DecimalMark evidence = decimal_mark_in(cell);
      if (decimal_ == DecimalMark::any && decides(evidence)) decimal_ = evidence;
      doubtful_points |= evidence == DecimalMark::either && has_only_point(cell);
    }
    for (const std::string& cell : row.cells) {
      const DecimalMark evidence = decimal_mark_in(cell);
      if (decides(evidence))
        other_columns_ = other_columns_ == DecimalMark::any || other_columns_ == evidence
                             ? evidence
                             : DecimalMark::either;
    }
  }
  if (decimal_ == DecimalMark::any && doubtful_points && point_is_usual_ &&
      other_columns_ != DecimalMark::comma)
    decimal_ = DecimalMark::point;
}

// Returns `either` if nothing in the file decides.
template <class Reading>
Reading CellReader::settle(Reading& known, Field::Use use, Reading (*evidence_in)(std::string_view),
                           std::string_view cell) {
  const Reading own = known == Reading::any ? evidence_in(cell) : Reading::any;
  if (own == Reading::any) return known;
  const bool scanned =
      scan_(use, [&](std::string_view other) { return decides(known = evidence_in(other)); });
  if (!decides(known)) known = scanned ? Reading::either : own;
  return known;
}

Number CellReader::number(std::string_view cell) {
  if (const auto plain = parse_exactly<std::int64_t>(cell))
    return {static_cast<double>(*plain), *plain};
  if (settle(decimal_, Field::Use::number, decimal_mark_in, cell) == DecimalMark::either) {
    if (decides(other_columns_)) {
      decimal_ = other_columns_;
    } else if (point_is_usual_ && has_only_point(cell)) {
      decimal_ = DecimalMark::point;
    } else {
      throw std::runtime_error(
          fmt::format("{} may have a decimal mark or a thousands separator; choose with --decimal "
                      "point or --decimal comma",
                      excerpt(cell)));
    }
  }
  if (const auto number = parse_number(cell, decimal_ == DecimalMark::comma)) return *number;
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
  if (!clear && settle(date_order_, Field::Use::time, date_order_in, cell) == DateOrder::either) {
    throw std::runtime_error(
        fmt::format("{} may have the day or the month first; choose with --time-format, such as "
                    "'%d/%m/%Y %H:%M'",
                    excerpt(cell)));
  }
  if (const auto time = parse_time(cell, date_order_ == DateOrder::month_first)) return *time;
  throw BadRecord(excerpt(cell) +
                  (decides(date_order_in(cell))
                       ? " has day and month in another order than the rest"
                       : " is not a time") +
                  "; see --time-format");
}

}  // namespace rankfold::detail
