#include "rankfold/columns/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "rankfold/columns/decimal.h"

namespace rankfold::detail {

Type Type::decimal(int whole_digits, int scale) {
  const int digits = whole_digits + scale;
  if (digits > most_decimal_digits) return real();
  return {TypeId::decimal, static_cast<std::uint8_t>(digits <= 18 ? 18 : most_decimal_digits),
          static_cast<std::uint8_t>(scale)};
}

Family Type::family() const {
  if (id == TypeId::null) return Family::none;
  if (id == TypeId::boolean) return Family::boolean;
  if (id <= TypeId::real) return Family::number;
  if (id <= TypeId::timestamp) return Family::time;
  return id <= TypeId::interval ? Family::duration : Family::text;
}

std::string Type::name() const {
  constexpr std::array names{"null",  "boolean",   "integer", "decimal",  "float",
                             "date",  "timestamp", "time",    "interval", "text",
                             "bytes", "json",      "list",    "struct",   "map"};
  return names.at(static_cast<std::size_t>(id));
}

std::string Type::full_name() const {
  if (id == TypeId::decimal) return fmt::format("decimal({}, {})", precision, scale);
  if (id == TypeId::timestamp) return fmt::format("timestamp{}({})", is_utc ? "tz" : "", scale);
  std::string text = name();
  for (const ColumnSpec& member : members)
    text += (&member == members.data() ? " of " : " and ") + member.type.full_name();
  return text;
}

CellType Type::cell_type() const {
  switch (id) {
    case TypeId::boolean:
      return CellType::boolean;
    case TypeId::integer:
      return CellType::integer;
    case TypeId::decimal:
      return CellType::decimal;
    case TypeId::real:
      return precision == 64 ? CellType::real : CellType::single;
    case TypeId::date:
      return CellType::date;
    case TypeId::timestamp:
      return is_utc ? CellType::instant : CellType::timestamp;
    case TypeId::time:
      return CellType::clock;
    case TypeId::bytes:
      return CellType::binary;
    default:
      return id >= TypeId::json ? CellType::json : CellType::text;
  }
}

bool operator==(const Type& a, const Type& b) {
  const auto is_same = [](const ColumnSpec& x, const ColumnSpec& y) { return x.type == y.type; };
  return a.id == b.id && a.precision == b.precision && a.scale == b.scale && a.is_utc == b.is_utc &&
         std::ranges::equal(a.members, b.members, is_same) &&
         (a.id != TypeId::record || names_in(a.members) == names_in(b.members));
}

Type common_type(const Type& a, const Type& b) {
  if (a == b || b.id == TypeId::null) return a;
  if (a.id == TypeId::null) return b;
  if (a.id >= TypeId::json && b.id >= TypeId::json) return {TypeId::json};
  if (a.id == TypeId::bytes || b.id == TypeId::bytes) return {TypeId::bytes};
  if (a.family() != b.family() || a.family() == Family::text) return {};

  const std::uint8_t scale = std::max(a.scale, b.scale);
  if (a.family() != Family::number) return {std::max(a.id, b.id), 0, scale, a.is_utc || b.is_utc};
  if (a.id == TypeId::real || b.id == TypeId::real) return Type::real();
  const int whole_digits = std::max(a.precision - a.scale, b.precision - b.scale);
  if (a.id == b.id && a.id == TypeId::integer && whole_digits <= Type::int64_digits)
    return Type::integer();
  return Type::decimal(whole_digits, scale);
}

std::vector<std::string> names_in(const Schema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.size());
  for (const ColumnSpec& column : schema) names.push_back(column.name);
  return names;
}

}  // namespace rankfold::detail
