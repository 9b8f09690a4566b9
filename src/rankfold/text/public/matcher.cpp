#include "rankfold/text/public/matcher.h"

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold {

using namespace detail;

namespace {

bool is_word_character(char32_t character) {
  return character == '_' || is_letter_or_digit(character);
}

bool stands_alone(std::string_view before, std::string_view after) {
  return (before.empty() || !is_word_character(take_last(before))) &&
         (after.empty() || !is_word_character(take_first(after)));
}

}  // namespace

Matcher::Matcher(const std::string& pattern, bool any_case, bool whole_words)
    : pattern_(any_case ? fold_case(pattern) : pattern),
      any_case_(any_case),
      whole_words_(whole_words) {
  if (pattern.empty()) throw UsageError("the pattern is empty");
}

std::uint64_t Matcher::count(std::string_view text) {
  if (any_case_ || whole_words_ || !is_ascii(pattern_)) require_utf8(text);
  if (any_case_) {
    fold_case(text, folded_);
    text = folded_;
  }
  std::uint64_t matches = 0;
  for (std::size_t at = 0; (at += before_text(text.substr(at), pattern_)) < text.size();) {
    const bool counts =
        !whole_words_ || stands_alone(text.substr(0, at), text.substr(at + pattern_.size()));
    matches += counts ? 1 : 0;
    at += counts ? pattern_.size() : 1;
  }
  return matches;
}

}  // namespace rankfold
