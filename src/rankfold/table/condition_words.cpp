#include "rankfold/table/condition_words.h"

#include <fmt/format.h>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {

ConditionWords::Token ConditionWords::take() {
  Token token = next_;
  advance();
  return token;
}

bool ConditionWords::next_is(std::string_view word) const {
  return (next_.kind == Kind::word || next_.kind == Kind::sign) && ascii_lower(next_.text) == word;
}

bool ConditionWords::take_if(std::string_view word) {
  const bool is_there = next_is(word);
  if (is_there) advance();
  return is_there;
}

void ConditionWords::expect(std::string_view word) {
  if (!take_if(word)) refuse(fmt::format("`{}` is missing here", word));
}

void ConditionWords::refuse(const std::string& reason, std::size_t place) const {
  std::string shown = condition_;
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  throw UsageError(fmt::format("{}\n  {}\n  {}^", reason, shown,
                               std::string(count_characters(shown.substr(0, place)), ' ')));
}

// A doubled quote stands for one.
std::string ConditionWords::take_quoted() {
  const char quote = condition_[at_];
  std::string text;
  do {
    const std::size_t end = condition_.find(quote, at_ + 1);
    if (end == npos) refuse("this quote is not closed");
    text.append(condition_, at_ + 1, end - at_);
    at_ = end + 1;
  } while (condition_[at_] == quote);
  text.pop_back();
  return text;
}

void ConditionWords::advance() {
  while (is_space(condition_[at_])) ++at_;
  next_ = {Kind::end, "", at_};
  if (at_ == condition_.size()) return;
  const char first = condition_[at_];
  if (first == '\'' || first == '"' || first == '`') {
    next_.text = take_quoted();
    next_.kind = first == '\'' ? Kind::text : Kind::quoted_name;
    return;
  }
  const auto is_in_word = [](char c) {
    return is_letter(c) || is_digit(c) || !is_ascii(c) || std::string_view("_.:$@").find(c) != npos;
  };
  const bool is_number =
      is_digit(first) || (std::string_view("+-.").find(first) != npos &&
                          (is_digit(condition_[at_ + 1]) || condition_[at_ + 1] == '.'));
  next_.kind = is_number ? Kind::number : (is_in_word(first) ? Kind::word : Kind::sign);
  ++at_;
  if (next_.kind == Kind::sign) {
    const std::string two = condition_.substr(at_ - 1, 2);
    at_ += static_cast<std::size_t>(std::ranges::count(split("<= >= <> != == !~", " "), two));
  } else {
    while (is_in_word(condition_[at_]) ||
           (is_number && (condition_[at_] == '-' || condition_[at_] == '+')))
      ++at_;
  }
  next_.text = condition_.substr(next_.place, at_ - next_.place);
}

}  // namespace rankfold::detail
