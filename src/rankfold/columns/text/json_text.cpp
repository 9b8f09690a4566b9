// Escapes and unescapes JSON's strings, and prints its values as cells.

#include "rankfold/columns/text/json_text.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <cmath>

#include "rankfold/columns/text/parse_number.h"
#include "rankfold/columns/text/value_text.h"

namespace rankfold::detail {
namespace {

std::uint32_t code_unit_at(std::string_view escape) {
  std::uint32_t unit = 0;
  if (escape.size() >= 6 && escape.starts_with("\\u"))
    std::from_chars(escape.data() + 2, escape.data() + 6, unit, 16);
  return unit;
}

// Takes \uXXXX from the front, or two of them that are a pair.
void take_code_point(std::string_view& text, Bytes& out) {
  std::uint32_t point = code_unit_at(text);
  text.remove_prefix(6);
  if (U16_IS_LEAD(point) && U16_IS_TRAIL(code_unit_at(text))) {
    point = static_cast<std::uint32_t>(U16_GET_SUPPLEMENTARY(point, code_unit_at(text)));
    text.remove_prefix(6);
  }
  if (U16_IS_SURROGATE(point)) point = 0xfffd;
  auto* const to = reinterpret_cast<std::uint8_t*>(out.room(U8_MAX_LENGTH));
  std::size_t length = 0;
  U8_APPEND_UNSAFE(to, length, point);
  out.end_at(reinterpret_cast<char*>(to + length));
}

std::size_t length_of_string(std::string_view text) {
  std::size_t at = 1;
  while (text[at += find_json_escape(text.substr(at))] != '"') at += 2;
  return at + 1;
}

CellType append_json_number(Bytes& out, std::string_view value) {
  const auto number = parse_decimal(value, false);
  if (!number || number->is_integer || !number->value.is_finite()) {
    out.append(value);
    return number && number->is_integer ? CellType::integer : CellType::text;
  }
  // Seventeen digits are a double's. More must not be lost.
  constexpr int digits_of_double = 17;
  const Decimal trimmed = number->value.trimmed();
  count_digits(trimmed.digits) > digits_of_double ? append_shortest(out, trimmed)
                                                  : append_number(out, trimmed.to_double());
  return CellType::real;
}

void append_without_spaces(Bytes& out, std::string_view value) {
  Bytes text;
  while (!value.empty()) {
    std::size_t length = 1;
    if (value[0] == '"') {
      length = length_of_string(value);
      text.clear();
      append_unescaped(text, value.substr(1, length - 2));
      append_json_string(out, text.view());
    } else if (is_digit(value[0]) || std::string_view("-IN").find(value[0]) != npos) {
      length = std::min(value.find_first_of(",]} \t\r\n"), value.size());
      const std::string_view number = value.substr(0, length);
      out.append(is_digit(number.back())
                     ? number
                     : json_for_non_finite(
                           number == "NaN" ? NAN : (number[0] == '-' ? -HUGE_VAL : HUGE_VAL)));
    } else if (!is_space(value[0])) {
      out.push_back(value[0]);
    }
    value.remove_prefix(length);
  }
}

// For {"$date": ...}, {"$oid": ...} and {"$numberInt": ...}, written without spaces.
std::optional<CellType> append_unwrapped(Bytes& out, std::string_view object) {
  const std::string_view name = object.substr(2, length_of_string(object.substr(1)) - 2);
  const std::string_view inner = object.substr(name.size() + 4, object.size() - name.size() - 5);
  const bool is_alone =
      inner[0] == '"' ? length_of_string(inner) == inner.size() : inner.find(',') == npos;
  if (!is_alone || (name != "$oid" && name != "$date" && !name.starts_with("$number")))
    return std::nullopt;
  const std::size_t start = out.size();
  append_json_cell(out, inner);
  const std::string_view text = out.view().substr(start);
  const auto whole = parse_exactly<std::int64_t>(text);
  if (name != "$date" || !whole)
    return name != "$oid" && whole && std::to_string(*whole) == text ? CellType::integer
                                                                     : CellType::text;
  out.truncate(start);
  append_timestamp(out, {*whole, 3}, true);
  return CellType::text;
}

}  // namespace

void append_json_string(Bytes& out, std::string_view text) {
  out.push_back('"');
  for (std::size_t plain = 0; (plain = find_json_escape(text)) < text.size();
       text.remove_prefix(plain + 1)) {
    out.append(text.substr(0, plain));
    const char c = text[plain];
    const std::size_t short_one = std::string_view("\"\\\n\t\r").find(c);
    char* const to = out.room(6);
    out.end_at(short_one == npos ? fmt::format_to(to, FMT_COMPILE("\\u{:04x}"), int{c})
                                 : fmt::format_to(to, FMT_COMPILE("\\{}"), "\"\\ntr"[short_one]));
  }
  out.append(text);
  out.push_back('"');
}

std::string_view json_for_non_finite(double number) {
  return std::isnan(number) ? "null" : (number > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

void append_unescaped(Bytes& out, std::string_view without_quotes) {
  std::string_view text = without_quotes;
  for (std::size_t plain = 0; (plain = find_json_escape(text)) < text.size();) {
    out.append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text[1] == 'u') {
      take_code_point(text, out);
      continue;
    }
    const std::size_t letter = std::string_view("ntrbf").find(text[1]);
    out.push_back(letter == npos ? text[1] : "\n\t\r\b\f"[letter]);
    text.remove_prefix(2);
  }
  out.append(text);
}

bool find_cell_in_json(std::string_view value, std::string_view& cell) {
  cell = value;
  if (value[0] == '"') {
    cell = value.substr(1, value.size() - 2);
    return find_first(cell, [](SixteenBytes c) { return c == '\\'; }) == cell.size();
  }
  PlainNumber plain;
  if (!parse_plain(value, '.', plain)) return value[0] == 't' || value[0] == 'f';
  if (plain.scale == 0) return true;
  // A double keeps 15 digits, and below 0.0001 gets an exponent.
  if (plain.whole_digits + plain.scale > 15 || (plain.scale > 4 && value.find("0.0000") < 2))
    return false;
  while (cell.ends_with('0')) cell.remove_suffix(1);
  if (cell.ends_with('.')) cell.remove_suffix(1);
  return true;
}

CellType append_json_cell(Bytes& out, std::string_view value) {
  if (value[0] == '"') {
    append_unescaped(out, value.substr(1, value.size() - 2));
    return CellType::text;
  }
  if (value[0] == 't' || value[0] == 'f') {
    out.append(value);
    return CellType::boolean;
  }
  if (value[0] != '{' && value[0] != '[') return append_json_number(out, value);

  const std::size_t start = out.size();
  append_without_spaces(out, value);
  if (!out.view().substr(start).starts_with("{\"$")) return CellType::json;
  const std::string object(out.view().substr(start));
  out.truncate(start);
  if (const auto type = append_unwrapped(out, object)) return *type;
  out.append(object);
  return CellType::json;
}

}  // namespace rankfold::detail
