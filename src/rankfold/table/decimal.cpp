#include "rankfold/table/decimal.h"

#include <fmt/format.h>

#include <cmath>

#include "rankfold/formats/table/cell_kinds.h"

namespace rankfold::detail {

Decimal Decimal::of(const Number& number) {
  if (number.whole) return {*number.whole, 0};
  const std::string shortest = fmt::format("{}", number.real);
  std::string_view exponent = shortest;
  Decimal decimal;
  parse_digit_by_digit<Uint128, 38>(take_until(exponent, "e"), '.', decimal);
  decimal.scale -=
      parse_exactly<std::int32_t>(exponent.substr(exponent.starts_with('+') ? 1 : 0)).value_or(0);
  return decimal;
}

bool is_missing(std::string_view cell) { return cell.empty() || marks_missing(cell); }

Decimal unusual_decimal_in(const Row& row, std::size_t field) {
  const std::string_view cell = row.text(field);
  const char mark = RowParts::decimal_mark(row, field);
  if (Decimal plain; parse_digit_by_digit<Uint128, 38>(cell, mark, plain)) return plain;
  const Number number = row.number(field);
  if (number.too_long) throw BadRecord(excerpt(cell) + " overflows; an integer may have 38 digits");
  // Which shard has seen the mark must not change what a long decimal adds.
  const std::size_t at = cell.find_first_of(".,");
  Decimal plain;
  return at != npos && !number.whole && parse_digit_by_digit<Uint128, 38>(cell, cell[at], plain)
             ? plain
             : Decimal::of(number);
}

std::optional<Number::Key> key_if_number(const Row& row, std::size_t field) {
  if (const auto key = quick_key_in(row, field)) return key;
  const auto [type, cell] = row.cell(field);
  if (type == CellType::real || type == CellType::single) {
    const double real = parse_exactly<double>(cell).value_or(NAN);
    return std::isnan(real) ? std::nullopt : std::optional(Number::Key(real, 0));
  }
  if (cell.empty() || is_letter(cell[0]) || !is_number(cell)) return std::nullopt;
  return row.number(field).key();
}

Number number_of(Number::Key key) {
  const bool is_whole = key.first == std::trunc(key.first) && std::abs(key.first) <= 1e30;
  return {key.first,
          is_whole ? std::optional(static_cast<Int128>(key.first) + key.second) : std::nullopt};
}

}  // namespace rankfold::detail
