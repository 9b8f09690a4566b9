// UTF-8, character classes, case and normalization, through ICU.

#include "rankfold/text/unicode.h"

#include <libxml/HTMLparser.h>
#include <simdjson.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <array>
#include <charconv>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"

// ICU's UTF-8 macros convert freely between integer types.
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
// Newer libxml2 deprecates its table of entities, and offers no other.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace rankfold::detail {
namespace {

char32_t entity_named(std::string_view name) {
  if (!name.starts_with('#')) {
    const htmlEntityDesc* entity =
        htmlEntityLookup(reinterpret_cast<const xmlChar*>(std::string(name).c_str()));
    return entity == nullptr ? 0 : entity->value;
  }
  const bool hex = name.starts_with("#x") || name.starts_with("#X");
  name.remove_prefix(hex ? 2 : 1);
  std::uint32_t code = 0;
  const char* end = name.data() + name.size();
  const bool whole = std::from_chars(name.data(), end, code, hex ? 16 : 10).ptr == end;
  return whole && code <= UCHAR_MAX_VALUE && !U_IS_SURROGATE(code) ? code : 0;
}

// Leaves `lower` empty for other text.
bool lower_if_ascii(std::string_view text, std::string& lower) {
  lower.resize(text.size());
  char* const to = lower.data();
  unsigned char seen = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    seen |= text[i];
    to[i] = ascii_lower(text[i]);
  }
  if (seen >= 0x80) lower.clear();
  return seen < 0x80;
}

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

void require_utf8(std::string_view text) {
  if (!is_utf8(text))
    throw BadRecord("not valid UTF-8; name the file's encoding with --encoding, such as latin1");
}

char32_t take_first(std::string_view& text) {
  const auto length = static_cast<int>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  int at = 0;
  UChar32 character = 0;
  U8_NEXT_OR_FFFD(text.data(), at, length, character);
  text.remove_prefix(at);
  return character;
}

char32_t take_last(std::string_view& text) {
  const auto length = static_cast<int>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  const char* tail = text.data() + text.size() - length;
  int at = length;
  UChar32 character = 0;
  U8_PREV_OR_FFFD(tail, 0, at, character);
  text.remove_suffix(length - at);
  return character;
}

void append_utf8(std::string& out, char32_t character) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  int length = 0;
  U8_APPEND_UNSAFE(bytes, length, character);
  out.append(bytes.data(), length);
}

bool is_letter_or_digit(char32_t character) {
  if (character < 0x80)
    return is_letter(static_cast<char>(character)) || is_digit(static_cast<char>(character));
  return (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
}

bool is_white_space(char32_t character) {
  return u_isUWhiteSpace(static_cast<UChar32>(character)) != 0;
}

bool is_combining_mark(char32_t character) { return (U_GET_GC_MASK(character) & U_GC_M_MASK) != 0; }

bool is_sentence_terminal(char32_t character) {
  return u_hasBinaryProperty(static_cast<UChar32>(character), UCHAR_S_TERM) != 0;
}

bool is_symbol(char32_t character) {
  return (U_GET_GC_MASK(character) & (U_GC_SM_MASK | U_GC_SC_MASK | U_GC_SO_MASK)) != 0;
}

bool is_of_script_without_spaces(char32_t letter) {
  const int breaking = u_getIntPropertyValue(static_cast<UChar32>(letter), UCHAR_LINE_BREAK);
  return (U_GET_GC_MASK(letter) & U_GC_M_MASK) == 0 &&
         (breaking == U_LB_IDEOGRAPHIC || breaking == U_LB_CONDITIONAL_JAPANESE_STARTER ||
          breaking == U_LB_COMPLEX_CONTEXT);
}

std::u32string folded_and_decomposed(char32_t character) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const folder = icu::Normalizer2::getNFKCCasefoldInstance(status);
  const icu::Normalizer2* const decomposer = icu::Normalizer2::getNFDInstance(status);
  if (U_FAILURE(status) != 0) throw Error(std::string("ICU failed: ") + u_errorName(status));
  const icu::UnicodeString text = decomposer->normalize(
      folder->normalize(icu::UnicodeString(static_cast<UChar32>(character)), status), status);
  std::u32string characters;
  for (std::int32_t at = 0; at < text.length(); at = text.moveIndex32(at, 1))
    characters += static_cast<char32_t>(text.char32At(at));
  return characters;
}

bool is_punctuation(char32_t character) {
  if (character < 0x80)
    return character > ' ' && character < 0x7f && !is_letter_or_digit(character);
  return (U_GET_GC_MASK(character) & U_GC_P_MASK) != 0;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); });
}

std::size_t bytes_of_characters(std::string_view text, std::size_t count) {
  std::size_t at = 0;
  while (at < text.size() && (U8_IS_TRAIL(text[at]) || count-- > 0)) ++at;
  return at;
}

bool is_space_separator(char32_t character) {
  return (U_GET_GC_MASK(character) & U_GC_ZS_MASK) != 0;
}

char shape_of(std::string_view token) {
  const std::uint32_t category = token.empty() ? 0 : U_GET_GC_MASK(take_first(token));
  if ((category & (U_GC_LU_MASK | U_GC_LT_MASK)) != 0) return 'U';
  if ((category & U_GC_L_MASK) != 0) return 'L';
  return (category & U_GC_ND_MASK) != 0 ? 'N' : 'P';
}

std::string_view composed(std::string_view text, std::string& buffer) {
  if (is_ascii(text)) return text;
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFCInstance(status);
  buffer.clear();
  icu::StringByteSink<std::string> sink(&buffer);
  if (normalizer != nullptr)
    normalizer->normalizeUTF8(0, {text.data(), narrow<std::int32_t>(text.size())}, sink, nullptr,
                              status);
  if (U_FAILURE(status) != 0)
    throw Error(std::string("ICU cannot compose accents: ") + u_errorName(status));
  return buffer;
}

char32_t lower_case(char32_t character) { return u_tolower(static_cast<UChar32>(character)); }

void lower_case(std::string_view text, std::string& lower) {
  if (lower_if_ascii(text, lower)) return;
  while (!text.empty()) append_utf8(lower, lower_case(take_first(text)));
}

void upper_case(std::string_view text, std::string& upper) {
  upper.clear();
  while (!text.empty()) {
    const char32_t character = take_first(text);
    append_utf8(upper, character == U'ß' ? U'ẞ' : u_toupper(static_cast<UChar32>(character)));
  }
}

void fold_case(std::string_view text, std::string& folded) {
  if (lower_if_ascii(text, folded)) return;
  icu::StringByteSink<std::string> sink(&folded);
  UErrorCode status = U_ZERO_ERROR;
  icu::CaseMap::utf8Fold(0, {text.data(), narrow<std::int32_t>(text.size())}, sink, nullptr,
                         status);
  if (U_FAILURE(status) != 0)
    throw Error(std::string("folding case failed: ") + u_errorName(status));
}

std::string fold_case(std::string_view text) {
  std::string folded;
  fold_case(text, folded);
  return folded;
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* const digits = text.data() + at + 1;
    const bool is_escape = text[at] == '%' && text.size() - at > 2 &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return plain;
}

std::string decode_entities(std::string_view text) {
  constexpr std::size_t longest_entity = 12;
  std::string decoded;
  for (std::size_t start = text.find('&'); start != npos; start = text.find('&')) {
    decoded += text.substr(0, start);
    text.remove_prefix(start + 1);
    const std::size_t length = text.substr(0, longest_entity).find(';');
    const char32_t character = length == npos ? 0 : entity_named(text.substr(0, length));
    append_utf8(decoded, character == 0 ? '&' : character);
    if (character != 0) text.remove_prefix(length + 1);
  }
  return decoded += text;
}

}  // namespace rankfold::detail
