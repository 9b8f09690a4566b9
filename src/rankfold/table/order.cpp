#include "rankfold/table/order.h"

#include <cmath>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

// A number starts with its whole part, whose first byte lies between 0x77 and 0x88.
enum FirstByte : unsigned char { text_first = 0xc0, missing_mark_first = 0xfe, empty_first = 0xff };
enum AfterWholePart : char { spelled_before_plain, plain_integer, more_follows };

constexpr std::int64_t wholes_below = 1'000'000'000'000'000'000;

// The whole part, held within 18 digits, and whether that is all of it.
std::pair<std::int64_t, bool> whole_part_of(Number::Key key) {
  const double floor = std::floor(std::clamp(key.first, -2e18, 2e18));
  const std::int64_t whole =
      static_cast<std::int64_t>(floor) + (std::abs(floor) < 2e18 ? key.second : 0);
  return {std::clamp(whole, -wholes_below, wholes_below),
          floor == key.first && std::abs(whole) < wholes_below};
}

void append_rest(Bytes& out, Number::Key key) {
  KeyWriter(out).visit(key.first);
  if (std::abs(key.first) >= 0x1p53) KeyWriter(out).visit(key.second);
}

std::optional<Number::Key> number_in(std::string_view cell, bool prefers_commas) {
  if (is_letter(cell[0])) return std::nullopt;
  if (Decimal plain; !prefers_commas && parse_plain(cell, '.', plain) && quick_key(plain))
    return quick_key(plain);
  auto number = parse_number(cell, prefers_commas);
  if (!number) number = parse_number(cell, !prefers_commas);
  return number ? std::optional(number->key()) : std::nullopt;
}

}  // namespace

void append_sort_key(Bytes& out, const Row& row, std::size_t field, bool descends) {
  const std::size_t start = out.size();
  if (const auto number = key_if_number(row, field)) {
    const auto [whole, is_all] = whole_part_of(*number);
    KeyWriter(out).visit(whole);
    out.push_back(is_all ? plain_integer : more_follows);
    if (!is_all) append_rest(out, *number);
  } else if (is_missing(row.text(field))) {
    return out.push_back(static_cast<char>(empty_first));
  } else {
    out.push_back(static_cast<char>(text_first));
    KeyWriter(out).visit(row.text(field));
  }
  for (std::size_t i = start; descends && i < out.size(); ++i)
    out.data()[i] = static_cast<char>(~out.data()[i]);
}

void append_group_key(Bytes& out, std::string_view cell, bool prefers_commas) {
  if (cell.empty()) return out.push_back(static_cast<char>(empty_first));
  if (Decimal plain; !is_letter(cell[0]) && parse_plain(cell, 0, plain) &&
                     (cell.size() == 1 || cell[cell[0] == '-' ? 1 : 0] != '0')) {
    KeyWriter(out).visit(static_cast<std::int64_t>(plain.digits));
    return out.push_back(plain_integer);
  }
  if (const auto number = number_in(cell, prefers_commas)) {
    const auto [whole, is_all] = whole_part_of(*number);
    KeyWriter(out).visit(whole);
    out.push_back(is_all && cell < std::to_string(whole) ? spelled_before_plain : more_follows);
    append_rest(out, *number);
  } else {
    out.push_back(static_cast<char>(!is_digit(cell.back()) && is_missing(cell) ? missing_mark_first
                                                                               : text_first));
  }
  KeyWriter(out).visit(cell);
}

std::string_view take_group_key(const char*& at, std::string& buffer) {
  const auto first = static_cast<unsigned char>(*at);
  if (first >= text_first) ++at;
  if (first == empty_first) return {};
  const auto take = [&at]<class T>(T value) {
    KeyReader reader(at);
    reader.visit(value);
    at = reader.position();
    return value;
  };
  if (first < text_first) {
    const std::int64_t whole = take(std::int64_t{});
    if (*at++ == plain_integer) {
      if (buffer.size() < 20) buffer.resize(20);
      return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + 20, whole).ptr};
    }
    if (std::abs(take(0.0)) >= 0x1p53) take(std::int64_t{});
  }
  const char* end = at;
  while (static_cast<unsigned char>(*end) > 1) ++end;
  if (*end != 0) return buffer = take(std::string());
  const std::string_view text(at, end);
  at = end + 1;
  return text;
}

}  // namespace rankfold::detail
