#pragma once

// UTF-8 text. Bytes that are not valid pass through, unless a function says otherwise.

#include <string>
#include <string_view>

namespace rankfold::detail {

// Throws a BadRecord that names --encoding.
void require_utf8(std::string_view text);
bool is_utf8(std::string_view text);

// Both remove a character from `text` and return it, or U+FFFD for an invalid sequence.
char32_t take_first(std::string_view& text);
char32_t take_last(std::string_view& text);
void append_utf8(std::string& out, char32_t character);

bool is_letter_or_digit(char32_t character);  // combining marks count too
bool is_punctuation(char32_t character);      // and ASCII's symbols
bool is_space_separator(char32_t character);
bool is_white_space(char32_t character);
bool is_combining_mark(char32_t character);
bool is_sentence_terminal(char32_t character);      // such as . ! ? and their like in other scripts
bool is_symbol(char32_t character);                 // mathematical, of a currency, or an emoji
bool is_of_script_without_spaces(char32_t letter);  // such as Chinese, Japanese or Thai
std::size_t count_characters(std::string_view text);
std::size_t bytes_of_characters(std::string_view text, std::size_t count);  // its first so many

// 'U' for an upper-case start, 'L' for another letter, 'N' for a digit, else 'P'.
char shape_of(std::string_view token);

// In Unicode's composed form (NFC). The result may lie in `buffer`.
std::string_view composed(std::string_view text, std::string& buffer);

// Character by character, as Lucene does.
char32_t lower_case(char32_t character);
void lower_case(std::string_view text, std::string& lower);
void upper_case(std::string_view text, std::string& upper);
// Full case folding, for comparing: ß and SS both become ss.
void fold_case(std::string_view text, std::string& folded);
std::string fold_case(std::string_view text);

// With its case folded, and decomposed for compatibility: Ñ, ñ and n with a tilde all give the
// last.
std::u32string folded_and_decomposed(char32_t character);

// Replaces HTML's named and numbered entities.
std::string decode_entities(std::string_view text);

std::string percent_decoded(std::string_view text);  // a % without two hex digits stays

}  // namespace rankfold::detail
