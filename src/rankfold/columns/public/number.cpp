#include "rankfold/columns/public/number.h"

#include <fmt/format.h>

#include <cmath>

#include "rankfold/columns/text/cell_parser.h"

namespace rankfold {

using namespace detail;

std::optional<Number> parse_number(std::string_view text, bool decimal_comma) {
  const auto parsed = parse_decimal(text, decimal_comma);
  if (!parsed || !parsed->value.is_finite()) return std::nullopt;
  return number_of(*parsed);
}

DecimalMark decimal_mark_in(std::string_view text) {
  if (text.find('.') == npos && text.find(',') == npos) return DecimalMark::any;
  const bool point = parse_decimal(text, false).has_value();
  const bool comma = parse_decimal(text, true).has_value();
  if (point == comma) return point ? DecimalMark::either : DecimalMark::any;
  return point ? DecimalMark::point : DecimalMark::comma;
}

bool is_number(std::string_view text) {
  return parse_number(text, false) || parse_number(text, true);
}

std::string Number::text_of(Key key) {
  const bool integer = key.first == std::trunc(key.first) && std::abs(key.first) <= 1e30;
  return integer ? fmt::format("{}", static_cast<Int128>(key.first) + key.second)
                 : fmt::format("{}", key.first);
}

}  // namespace rankfold
