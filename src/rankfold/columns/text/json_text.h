#pragma once

// JSON's values as they are written, to and from text. Those that are read are known to be valid.

#include <bit>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "rankfold/base/public/bytes.h"
#include "rankfold/columns/public/cell.h"

namespace rankfold::detail {

// Sixteen bytes, for tests of all at once. A comparison gives 0xff where it holds.
using SixteenBytes [[gnu::vector_size(16)]] = unsigned char;

// A bit for each that holds 0xff.
[[gnu::always_inline]] inline unsigned bits_set_in(auto results) {
#if defined(__SSE2__)
  return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(results)));
#else
  const TwoWords bits =
      (std::bit_cast<TwoWords>(results) & 0x8040201008040201) * 0x0101010101010101;
  return static_cast<unsigned>(bits[0] >> 56U | bits[1] >> 56U << 8U);
#endif
}

// The place of the first of those, or else 16.
[[gnu::always_inline]] inline std::size_t first_set_in(auto results) {
  return static_cast<std::size_t>(std::countr_zero(bits_set_in(results) | 1U << 16U));
}

// The place of the first byte in the text that passes `test`, or else the text's size.
template <class Test>
[[gnu::always_inline]] inline std::size_t find_first(std::string_view text, Test test) {
  std::size_t at = 0;
  for (; text.size() - at > 16; at += 16) {
    const std::size_t found = first_set_in(test(load<SixteenBytes>(text.data() + at)));
    if (found < 16) return at + found;
  }
  const auto last = std::bit_cast<SixteenBytes>(load_short({text.data() + at, text.size() - at}));
  return std::min(at + first_set_in(test(last)), text.size());
}

// Copies the text unless a byte passes `test`, and returns whether it has. `to` needs room for the
// text and for 16 bytes.
template <class Test>
[[gnu::always_inline]] inline bool copy_unless_any(char* to, std::string_view text, Test test) {
  for (; text.size() > 16; to += 16, text.remove_prefix(16)) {
    const auto some = load<SixteenBytes>(text.data());
    store(to, some);
    if (first_set_in(test(some)) < 16) return false;
  }
  const auto last = std::bit_cast<SixteenBytes>(load_short(text));
  store(to, last);
  return first_set_in(test(last)) >= text.size();
}

// The first quote, backslash or control character.
[[gnu::always_inline]] inline std::size_t find_json_escape(std::string_view text) {
  return find_first(text, [](SixteenBytes c) { return (c == '"') | (c == '\\') | (c < ' '); });
}

// In quotes, with escapes. The caller knows it to be UTF-8.
void append_json_string(Bytes& out, std::string_view text);

// JSON has no such numbers: NaN becomes null, and the infinities strings.
std::string_view json_for_non_finite(double number);

// What a string says. Half of a surrogate pair, as text that was cut within an emoji has, becomes
// U+FFFD.
void append_unescaped(Bytes& out, std::string_view without_quotes);

// Whether the cell for a value lies within it, as for most strings and numbers; then it is `cell`.
bool find_cell_in_json(std::string_view value, std::string_view& cell);

// The cell for any value but null. A number is in its shortest decimal form, MongoDB's wrappers are
// taken off, and other nested values stay JSON, without spaces.
CellType append_json_cell(Bytes& out, std::string_view value);

}  // namespace rankfold::detail
