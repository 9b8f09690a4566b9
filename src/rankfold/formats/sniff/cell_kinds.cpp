#include "rankfold/formats/sniff/cell_kinds.h"

#include <array>

#include "rankfold/base/public/strings.h"
#include "rankfold/columns/public/number.h"

namespace rankfold::detail {

bool is_number_or_time(std::string_view cell) {
  if (cell.size() > 100 || std::ranges::none_of(cell, is_digit)) return false;
  return is_number(cell) || times_in(cell).candidates != 0;
}

std::optional<std::pair<std::string, std::string>> date_and_clock_in(const Field& field) {
  const auto parts = split(field.name, ",");
  if (field.use != Field::Use::time || parts.size() != 2 || parts[0].empty() ||
      parts[1].starts_with(' '))
    return std::nullopt;
  return std::pair<std::string, std::string>(parts[0], parts[1]);
}

bool has_clock(std::string_view cell) {
  for (std::size_t at = cell.find(':', 1); at != npos && at + 6 <= cell.size();
       at = cell.find(':', at + 1)) {
    if (is_digit(cell[at - 1]) && all_digits(cell.substr(at + 1, 2)) && cell[at + 3] == ':' &&
        all_digits(cell.substr(at + 4, 2)))
      return true;
  }
  return false;
}

}  // namespace rankfold::detail
