// Word boundaries by UAX #29, through ICU, with a faster way for ASCII that must agree with it.

#include "rankfold/text/tokenizer.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

void split_punctuation(std::string_view run, Tokenizer::Visit visit) {
  std::string_view core = run;
  for (std::string_view rest = core; !rest.empty() && is_punctuation(take_first(rest));)
    core = rest;
  if (core.empty()) return visit(run);
  for (std::string_view rest = core; is_punctuation(take_last(rest));) core = rest;
  const auto each_character = [&](std::string_view marks) {
    while (!marks.empty()) {
      const char* start = marks.data();
      take_first(marks);
      visit({start, marks.data()});
    }
  };
  each_character({run.data(), core.data()});
  visit(core);
  each_character({core.data() + core.size(), run.data() + run.size()});
}

void split_alphanumeric(std::string_view run, Tokenizer::Visit visit) {
  const char* start = run.data();
  while (!run.empty()) {
    const char* at = run.data();
    if (is_letter(*at)) {
      run.remove_prefix(1);
      continue;
    }
    if (is_letter_or_digit(take_first(run))) continue;
    if (at > start) visit({start, at});
    start = run.data();
  }
  if (run.data() > start) visit({start, run.data()});
}

}  // namespace

struct Tokenizer::Icu {
  std::unique_ptr<icu::BreakIterator> breaks;
  icu::UnicodeString text;
};

Tokenizer::Tokenizer(Tokens tokens) : tokens_(tokens) {}
Tokenizer::~Tokenizer() = default;

void Tokenizer::split(std::string_view run, Visit visit) {
  switch (tokens_) {
    case Tokens::whitespace:
      return visit(run);
    case Tokens::words:
      return is_ascii(run) ? ascii_words(run, visit) : unicode_words(run, visit);
    case Tokens::punctuation:
      return split_punctuation(run, visit);
    case Tokens::alphanumeric:
      return split_alphanumeric(run, visit);
  }
}

void Tokenizer::ascii_words(std::string_view text, Visit visit) {
  const auto in_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  const auto joins = [&](std::size_t at) {
    if (at + 1 == text.size()) return false;
    const char mark = text[at];
    if (is_letter(text[at - 1]) && is_letter(text[at + 1]))
      return mark == '.' || mark == '\'' || mark == ':';
    return is_digit(text[at - 1]) && is_digit(text[at + 1]) &&
           (mark == '.' || mark == '\'' || mark == ',' || mark == ';');
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!in_word(text[at])) continue;
    const std::size_t start = at;
    while (at < text.size() && (in_word(text[at]) || joins(at))) ++at;
    const std::string_view word = text.substr(start, at - start);
    if (word.find_first_not_of('_') != npos) visit(word);
  }
}

void Tokenizer::unicode_words(std::string_view text, Visit visit) {
  if (!icu_) {
    UErrorCode status = U_ZERO_ERROR;
    icu_ = std::make_unique<Icu>();
    icu_->breaks.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    if (U_FAILURE(status) != 0)
      throw Error(std::string("ICU has no word rules: ") + u_errorName(status));
  }
  icu::UnicodeString& units = icu_->text =
      icu::UnicodeString::fromUTF8({text.data(), narrow<std::int32_t>(text.size())});
  // ICU's releases depart from UAX #29 at colons and @, each in its own way. These stand-ins do
  // not.
  for (std::int32_t i = 0; i < units.length(); ++i) {
    if (units[i] == u':' || units[i] == u'\ufe55' || units[i] == u'\uff1a')
      units.setCharAt(i, u'\u00b7');
    if (units[i] == u'@') units.setCharAt(i, u'!');
  }
  icu_->breaks->setText(units);
  std::int32_t at = 0;
  for (std::int32_t end = icu_->breaks->next(); end != icu::BreakIterator::DONE;
       end = icu_->breaks->next()) {
    const char* start = text.data();
    bool is_word = false;
    while (at < end) {
      const char32_t character = take_first(text);
      at += character > 0xffff ? 2 : 1;
      is_word |= u_isalnum(static_cast<UChar32>(character)) != 0;
    }
    if (is_word) visit({start, text.data()});
  }
}

}  // namespace rankfold::detail
