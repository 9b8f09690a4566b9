// The tokens of queries and conditions, and the caret under a mistake.

#include "rankfold/expression/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

bool is_in_name(char c) { return is_letter(c) || is_digit(c) || !is_ascii(c) || c == '_'; }

bool has_word(std::string_view words, std::string_view word) {
  const auto is_same = [](char a, char b) { return a == ascii_lower(b); };
  while (!words.empty()) {
    if (std::ranges::equal(take_until(words, " "), word, is_same)) return true;
  }
  return false;
}

}  // namespace

std::string TextPlace::message(const std::string& reason) const {
  constexpr std::size_t reach = 240;
  const std::string_view all = *text;
  const std::string_view before = all.substr(0, offset);
  const std::size_t start = std::max(before.rfind('\n') + 1, offset - std::min(offset, reach));
  std::string shown(all.substr(start, std::min(all.find('\n', offset), offset + reach) - start));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  const std::string line = trim(all).find('\n') == npos
                               ? ""
                               : fmt::format("line {}: ", std::ranges::count(before, '\n') + 1);
  return fmt::format("{}{}\n  {}\n  {}^", line, reason, shown,
                     std::string(count_characters(before.substr(start)), ' '));
}

std::string_view type_named(std::string_view word) {
  static constexpr std::array<std::string_view, 14> types{"varchar text string char",
                                                          "boolean bool",
                                                          "tinyint int1",
                                                          "smallint int2",
                                                          "integer int int4",
                                                          "bigint int8 long",
                                                          "hugeint",
                                                          "decimal numeric",
                                                          "double float8 float real",
                                                          "date",
                                                          "time",
                                                          "timestamp datetime",
                                                          "timestamptz",
                                                          "interval"};
  for (std::string_view names : types) {
    if (has_word(names, word)) return take_until(names, " ");
  }
  return {};
}

bool Lexer::Token::is(std::string_view word) const { return is_among(word); }

bool Lexer::Token::is_among(std::string_view words) const {
  return (kind == Kind::word || kind == Kind::sign) && has_word(words, text);
}

Lexer::Lexer(std::string text, Grammar of_text)
    : grammar(of_text), text_(std::make_shared<const std::string>(std::move(text))) {
  if (grammar == Grammar::sql && text_->size() > mib)
    throw UsageError("a query may have 1 MiB, and this has " + show_size(text_->size()));
  next_ = token_from(text_->starts_with("\xef\xbb\xbf") ? 3 : 0);
}

Lexer::Token Lexer::take() {
  end_of_last_ = next_.end;
  return std::exchange(next_, after_next());
}

bool Lexer::take_if(std::string_view word) {
  const bool is_there = next_is(word);
  if (is_there) take();
  return is_there;
}

void Lexer::expect(std::string_view word) {
  if (!take_if(word)) refuse(fmt::format("`{}` is missing here", word));
}

std::string Lexer::text_since(const TextPlace& start) const {
  return text_->substr(start.offset, end_of_last_ - start.offset);
}

std::size_t Lexer::skip_spaces_and_comments(std::size_t at) const {
  const std::string& text = *text_;
  while (true) {
    if (is_space(text[at])) {
      ++at;
    } else if (text.compare(at, 2, "--") == 0) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (text.compare(at, 2, "/*") == 0) {
      const std::size_t end = text.find("*/", at + 2);
      if (end == npos) TextPlace{text_, at}.refuse("this comment is not closed");
      at = end + 2;
    } else {
      return at;
    }
  }
}

std::size_t Lexer::end_of_word(std::size_t at) const {
  const std::string_view more = grammar == Grammar::sql ? "$" : ".:$@";
  const std::string& text = *text_;
  for (; is_in_name(text[at]) || more.find(text[at]) != npos; ++at) {
    if (text.compare(at, 2, "::") != 0) continue;
    const auto name = text.begin() + static_cast<std::ptrdiff_t>(at) + 2;
    if (!type_named({name, std::find_if_not(name, text.end(), is_in_name)}).empty()) break;
  }
  return at;
}

// Letters that follow belong to it, so that 10M is refused, and is not 10 under the name M.
std::size_t Lexer::end_of_number(std::size_t at) const {
  const std::string& text = *text_;
  const std::size_t start = at;
  const auto goes_on = [&] {
    const bool is_sign = text[at] == '-' || text[at] == '+';
    // In a condition, 2024-05-29 and 29/05/2024 are dates that lack their quotes.
    const bool is_date =
        grammar == Grammar::condition && is_digit(text[at + (text[at] != 0)]) &&
        ((text[at] == '-' && at - start >= 4) || text[at] == ':' ||
         ((text[at] == '-' || text[at] == '/') &&
          text[std::min(text.find_first_not_of("0123456789", at + 1), text.size())] == text[at]));
    return is_in_name(text[at]) || text[at] == '.' || is_date ||
           (is_sign && ascii_lower(text[at - 1]) == 'e');
  };
  for (++at; goes_on();) ++at;
  return at;
}

Lexer::Token Lexer::token_from(std::size_t at) const {
  const std::string& text = *text_;
  at = skip_spaces_and_comments(at);
  Token token{Kind::end, "", at, at};
  if (at == text.size()) return token;

  const char first = text[at];
  if (first == '\'' || first == '"' || first == '`') {
    token.kind = first == '\'' ? Kind::text : Kind::quoted_name;
    do {  // a doubled quote stands for one
      const std::size_t end = text.find(first, token.end + 1);
      if (end == npos) TextPlace{text_, at}.refuse("this quote is not closed");
      token.text.append(text, token.end + 1, end - token.end);
      token.end = end + 1;
    } while (text[token.end] == first);
    token.text.pop_back();
    return token;
  }
  if (is_digit(first) || (first == '.' && is_digit(text[at + 1]))) {
    token = {Kind::number, "", at, end_of_number(at)};
  } else if (token.end = end_of_word(at); token.end > at) {
    token.kind = Kind::word;
  } else {
    const bool is_pair = has_word("<= >= <> != == !~ || // ** :: ->", text.substr(at, 2));
    token = {Kind::sign, "", at, at + (is_pair ? 2 : 1)};
  }
  token.text = text.substr(at, token.end - at);
  return token;
}

}  // namespace rankfold::detail
