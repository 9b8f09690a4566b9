#include "rankfold/text/public/matcher.h"

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/expression.h"
#include "rankfold/text/found_lines.h"
#include "rankfold/text/public/words.h"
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

Matcher::Matcher(const std::string& pattern, bool any_case, bool whole_words, Syntax syntax)
    : pattern_(any_case ? fold_case(pattern) : pattern),
      any_case_(any_case),
      whole_words_(whole_words) {
  if (pattern.empty()) throw UsageError("the pattern is empty");
  if (syntax == Syntax::regular)
    expression_ = std::make_shared<Expression>(pattern, any_case, whole_words);
}

void Matcher::for_each_matching_line(std::string_view text,
                                     FunctionRef<void(std::string_view)> visit) {
  if (expression_) {
    return expression_->for_each_candidate(text, [&](std::string_view line) {
      if (expression_->count_in(line, 1) > 0) visit(line);
    });
  }
  if (count(text) == 0) return;
  const auto check = [&](std::string_view line) {
    if (count(line) > 0) visit(line);
  };
  if (any_case_) return for_each_line(text, check);
  const auto before_pattern = [this](std::string_view rest) {
    const std::size_t at = before_text(rest, pattern_);
    return at < rest.size() ? at : npos;
  };
  for_each_found_line(text, before_pattern, check);
}

std::uint64_t Matcher::count(std::string_view text) {
  std::uint64_t matches = 0;
  if (expression_) {
    expression_->for_each_candidate(
        text, [&](std::string_view line) { matches += expression_->count_in(line, UINT64_MAX); });
    return matches;
  }
  if (any_case_ || whole_words_ || !is_ascii(pattern_)) require_utf8(text);
  if (any_case_) {
    fold_case(text, folded_);
    text = folded_;
  }
  for (std::size_t at = 0; (at += before_text(text.substr(at), pattern_)) < text.size();) {
    const bool counts =
        !whole_words_ || stands_alone(text.substr(0, at), text.substr(at + pattern_.size()));
    matches += counts ? 1 : 0;
    at += counts ? pattern_.size() : 1;
  }
  return matches;
}

}  // namespace rankfold
