#pragma once

// Finds words, lines and separators with the widest vector instructions that the processor has.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rankfold::detail {

// Text is scanned a chunk at a time, so that the positions found stay in the fastest cache.
inline constexpr std::size_t scan_chunk = 4096;
using Positions = std::array<std::uint32_t, scan_chunk + 80>;
using ByteSet = std::array<char, 4>;  // repeat a byte to look for fewer

// Each takes at most one chunk, writes positions in it, and returns how many.
std::size_t find_word_edges(std::string_view text, bool inside_word, std::uint32_t* positions);
std::size_t find_bytes(std::string_view text, ByteSet wanted, std::uint32_t* positions);

// Where the cells of delimited text end: at separators and LFs that are not within quotes. The text
// starts at a row. It stops at or before the first thing that is not strictly as in RFC 4180, such
// as a quote within a cell or a lone CR. `positions` needs room for 80 more than the text has
// bytes.
struct CellEnds {
  std::size_t count = 0;
  std::size_t line_ends = 0;  // among those
  bool has_doubled_quotes = false;
};
CellEnds find_cell_ends(std::string_view text, char separator, bool quoting,
                        std::uint32_t* positions);

// LF, CRLF and a lone CR each count once.
std::uint64_t count_line_ends(std::string_view text);

// How many bytes come before the first control character that is not white space.
std::size_t printable_prefix(std::string_view text);

// How many bytes come before `wanted`, which is not empty; all of them if it is not there.
std::size_t before_text(std::string_view text, std::string_view wanted);

// The same for the first of some texts in lower-case ASCII, which may stand there in any case. It
// may stop at a place that only looks like one.
std::size_t before_any_of(std::string_view text, std::span<const std::string> wanted);

inline constexpr std::string_view symbols_in_words = "#$%&+<=>";
// Copies ASCII up to the first other byte: letters in lower case, digits, perhaps these symbols,
// white space as spaces, and all else as tabs. Returns how many. `to` needs room for 64 more than
// the text.
std::size_t copy_ascii_words(std::string_view text, bool keeps_symbols, char* to);

// Calls `visit` with the address of each byte that is in `wanted`.
template <class Visit>
void for_each_byte_of(std::string_view text, ByteSet wanted, Visit&& visit) {
  Positions found;
  for (std::size_t start = 0; start < text.size(); start += scan_chunk) {
    const std::size_t count = find_bytes(text.substr(start, scan_chunk), wanted, found.data());
    for (std::size_t i = 0; i < count; ++i) visit(text.data() + start + found[i]);
  }
}

}  // namespace rankfold::detail
