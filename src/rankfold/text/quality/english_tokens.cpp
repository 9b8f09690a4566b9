// Splits a run of text as rule-based tokenizers of English do: marks are taken off its start and
// its end, and what is left is cut at the marks within it, unless it is a URL.

#include "rankfold/text/quality/english_tokens.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

using VisitToken = FunctionRef<void(std::string_view)>;

// What a character is, as bits.
enum CharacterTrait : std::uint16_t {
  lower_letter = 1,
  upper_letter = 2,
  any_letter = lower_letter | upper_letter,
  decimal_digit = 4,
  quote_mark = 8,
  splits_at_start = 16,
  splits_at_end = 32,
  splits_anywhere = 64,
  splits_between_words = 128,
};

constexpr auto traits_of_ascii = [] {
  std::array<std::uint16_t, 128> all{};
  const auto give = [&](std::string_view characters, unsigned traits) {
    for (const char c : characters)
      all[static_cast<unsigned char>(c)] |= static_cast<std::uint16_t>(traits);
  };
  give("abcdefghijklmnopqrstuvwxyz", lower_letter);
  give("ABCDEFGHIJKLMNOPQRSTUVWXYZ", upper_letter);
  give("0123456789", decimal_digit);
  give("'\"`,", quote_mark);
  give("'\"`,:;!?()[]{}<>_#*&", splits_at_start | splits_at_end);
  give("%=$", splits_at_start);
  give("-~:<>=/", splits_between_words);
  return all;
}();

struct TokenCharacter {
  unsigned traits = 0;
  std::size_t bytes = 0;

  bool is(unsigned any_of) const { return (traits & any_of) != 0; }
};

unsigned traits_beyond_ascii(char32_t character, std::string_view bytes) {
  constexpr unsigned at_ends = splits_at_start | splits_at_end;
  if (character == U'…' || is_symbol(character)) return at_ends | splits_anywhere;
  if (character == U'—' || character == U'–') return at_ends | splits_between_words;
  if (is_punctuation(character)) return at_ends | quote_mark;
  const char shape = shape_of(bytes);
  return shape == 'U' ? upper_letter : (shape == 'L' ? lower_letter : 0);
}

TokenCharacter first_character(std::string_view text) {
  if (text.empty()) return {};
  if (is_ascii(text[0])) return {traits_of_ascii[static_cast<unsigned char>(text[0])], 1};
  std::string_view rest = text;
  const char32_t character = take_first(rest);
  return {traits_beyond_ascii(character, text), text.size() - rest.size()};
}

TokenCharacter last_character(std::string_view text) {
  if (text.empty()) return {};
  if (is_ascii(text.back())) return {traits_of_ascii[static_cast<unsigned char>(text.back())], 1};
  std::string_view rest = text;
  const char32_t character = take_last(rest);
  return {traits_beyond_ascii(character, text.substr(rest.size())), text.size() - rest.size()};
}

std::size_t length_of_run(std::string_view text) {
  return std::min(text.find_first_not_of(text[0]), text.size());
}

// `word` is followed by a period.
bool is_abbreviation(std::string_view word) {
  static constexpr auto usual = std::to_array<std::string_view>(
      {"Apr", "Aug",  "Bros", "Co",  "Corp", "Dec", "Dr",   "Feb", "Gen", "Gov", "Inc",
       "Jan", "Jr",   "Jul",  "Jun", "Ltd",  "Mar", "Mr",   "Mrs", "Ms",  "Mt",  "Nov",
       "Oct", "Prof", "Rep",  "Rev", "Sen",  "Sep", "Sept", "St",  "vs"});
  if (word.size() == 1) return is_letter(word[0]);
  if (word.size() == 3 && word[1] == '.') return is_letter(word[0]) && is_letter(word[2]);
  return word.size() <= 4 && (is_upper(word[0]) || word[0] == 'v') &&
         std::ranges::binary_search(usual, word);
}

std::size_t length_of_prefix(std::string_view text) {
  const TokenCharacter first = first_character(text);
  if (first.is(any_letter | decimal_digit)) return 0;
  if (text.starts_with("..")) return length_of_run(text);
  if (text == "'s" || text == "’s") return 0;
  const bool is_plus = text[0] == '+' && (text.size() == 1 || !is_digit(text[1]));
  return is_plus || first.is(splits_at_start) ? first.bytes : 0;
}

// Such as 's, 'll and n't, or the unit after a number.
std::size_t length_of_ending(std::string_view text) {
  static constexpr auto clitics =
      std::to_array<std::string_view>({"s", "S", "d", "m", "ll", "re", "ve"});
  static constexpr auto units = std::to_array<std::string_view>(
      {"km", "m",   "cm", "mm", "nm", "ha", "in", "ft", "kg", "g",  "mg", "t", "lb",
       "oz", "mph", "K",  "M",  "G",  "T",  "KB", "MB", "GB", "TB", "am", "pm"});
  std::size_t letters = 0;
  while (letters < std::min<std::size_t>(text.size(), 4) &&
         is_letter(text.rbegin()[static_cast<std::ptrdiff_t>(letters)]))
    ++letters;
  if (letters == text.size() || letters > 3) return 0;
  const std::string_view stem = text.substr(0, text.size() - letters);
  const std::string_view ending = text.substr(stem.size());
  if (is_digit(stem.back())) return std::ranges::count(units, ending) > 0 ? letters : 0;
  const std::size_t apostrophe = stem.ends_with('\'') ? 1 : (stem.ends_with("’") ? 3 : 0);
  if (apostrophe == 0 || apostrophe == stem.size()) return 0;
  if (ending == "t" && stem[stem.size() - apostrophe - 1] == 'n') return apostrophe + 2;
  return std::ranges::count(clitics, ending) > 0 ? apostrophe + letters : 0;
}

std::size_t length_of_periods(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_last_not_of('.') + 1);
  if (word.empty() || text.size() - word.size() > 1) return text.size() - word.size();
  if (is_abbreviation(word)) return 0;
  const TokenCharacter last = last_character(word);
  if (last.is(upper_letter))
    return last_character(word.substr(0, word.size() - last.bytes)).is(upper_letter) ? 1 : 0;
  return word.back() == '/' ? 0 : 1;
}

std::size_t length_of_suffix(std::string_view text) {
  if (text.back() == '.') return length_of_periods(text);
  if (is_letter(text.back())) return length_of_ending(text);
  const bool follows_number = text.size() > 1 && is_digit(text[text.size() - 2]);
  if (follows_number && std::string_view("%+$").find(text.back()) != npos) return 1;
  const TokenCharacter last = last_character(text);
  return last.is(splits_at_end) ? last.bytes : 0;
}

bool is_url(std::string_view text) {
  const std::string_view host = text.substr(0, text.find('/'));
  if (host.ends_with(':') && text.substr(host.size()).starts_with("//")) return true;
  const std::size_t period = host.rfind('.');
  return period != npos && period > 0 && host.size() - period > 2 && host[period - 1] != '.' &&
         std::ranges::all_of(host.substr(period + 1), [](char c) { return c >= 'a' && c <= 'z'; });
}

// Of a mark at the start of `text`, which stands after `before`.
std::size_t length_of_infix(TokenCharacter before, TokenCharacter mark, std::string_view text) {
  if (mark.is(splits_anywhere)) return mark.bytes;
  if (text.starts_with("..")) return length_of_run(text);
  const std::size_t bytes = text.starts_with("--") ? (text.starts_with("---") ? 3 : 2) : mark.bytes;
  const TokenCharacter after = first_character(text.substr(bytes));
  bool splits = mark.is(splits_between_words) && before.is(any_letter | decimal_digit) &&
                after.is(any_letter);
  if (text[0] == '.')
    splits = before.is(lower_letter | quote_mark) && after.is(upper_letter | quote_mark);
  if (text[0] == ',') splits = before.is(any_letter) && after.is(any_letter);
  if (before.is(decimal_digit) && after.is(decimal_digit))
    splits = std::string_view("+-*^").find(text[0]) != npos;
  return splits ? bytes : 0;
}

void split_at_infixes(std::string_view text, VisitToken visit) {
  if (text.size() == 1 || is_plain_word(text) || is_url(text)) return visit(text);
  std::size_t start = 0;
  TokenCharacter before;
  for (std::size_t at = 0; at < text.size();) {
    const TokenCharacter next = first_character(text.substr(at));
    const std::size_t infix =
        next.is(any_letter | decimal_digit) ? 0 : length_of_infix(before, next, text.substr(at));
    if (infix > 0) {
      if (start < at) visit(text.substr(start, at - start));
      visit(text.substr(at, infix));
      start = at + infix;
    }
    at += std::max(infix, next.bytes);
    before = next;
  }
  if (start < text.size()) visit(text.substr(start));
}

void split_without_spaces(std::string_view run, VisitToken visit) {
  for (std::size_t prefix = 0; !run.empty() && (prefix = length_of_prefix(run)) > 0;) {
    visit(run.substr(0, prefix));
    run.remove_prefix(prefix);
  }
  std::array<std::size_t, 32> suffixes;  // any more stay with the word
  std::size_t count = 0;
  while (!run.empty() && count < suffixes.size() && (suffixes[count] = length_of_suffix(run)) > 0)
    run.remove_suffix(suffixes[count++]);
  if (!run.empty()) split_at_infixes(run, visit);
  for (const char* next = run.data() + run.size(); count-- > 0; next += suffixes[count])
    visit({next, suffixes[count]});
}

}  // namespace

void split_into_english_tokens(std::string_view run, VisitToken visit) {
  // The commonest case by far.
  const std::string_view word = run.substr(0, run.size() - 1);
  if (!word.empty() && (run.back() == ',' || (run.back() == '.' && word.size() > 4)) &&
      is_plain_word(word) && !is_upper(word.back())) {
    visit(word);
    return visit(run.substr(word.size()));
  }
  const char* start = run.data();
  for (std::string_view rest = is_ascii(run) ? "" : run; !rest.empty();) {
    const char* const here = rest.data();
    if (!is_white_space(take_first(rest))) continue;
    split_without_spaces({start, here}, visit);
    start = rest.data();
  }
  split_without_spaces({start, run.data() + run.size()}, visit);
}

std::uint64_t count_sentences(std::string_view text) {
  std::uint64_t count = 0;
  bool has_ended = true;
  const auto add_word = [&](std::string_view /*word*/) {
    count += std::exchange(has_ended, false) ? 1U : 0U;
  };
  for_each_english_token(text, add_word, [&](std::string_view token) {
    std::string_view rest = token;
    const char32_t first = take_first(rest);
    if (count == 0 || !is_punctuation(first)) add_word(token);
    has_ended |= rest.empty() && is_sentence_terminal(first);
  });
  return count;
}

}  // namespace rankfold::detail
