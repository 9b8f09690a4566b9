#include "rankfold/text/analyzer.h"

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

// Such as 1999, 3.14 or 1,000: a digit, and no letter.
bool is_number(std::string_view token) {
  bool digit = false;
  for (; !token.empty(); take_first(token)) {
    const char shape = shape_of(token);
    if (shape == 'U' || shape == 'L') return false;
    digit |= shape == 'N';
  }
  return digit;
}

std::string_view without_possessive(std::string_view token) {
  if (!token.ends_with('s') && !token.ends_with('S')) return token;
  const std::string_view rest = token.substr(0, token.size() - 1);
  for (const std::string_view apostrophe : {"'", "\u2019", "\uff07"}) {
    if (rest.ends_with(apostrophe)) return rest.substr(0, rest.size() - apostrophe.size());
  }
  return token;
}

}  // namespace

std::vector<std::string> english_stop_words() {
  const auto words = split(
      "a an and are as at be but by for if in into is it no not of on or such that the their then "
      "there these they this to was will with",
      " ");
  return {words.begin(), words.end()};
}

Analyzer::Analyzer(Analysis analysis, const std::vector<std::string>& stop_words,
                   std::size_t memory)
    : analysis_(std::move(analysis)),
      tokenizer_(analysis_.tokens),
      stemmer_(analysis_.stem == "none" ? nullptr : make_stemmer(analysis_.stem)),
      memory_(memory) {
  for (std::string_view word : stop_words) {
    if (analysis_.tokens == Tokens::words) word = composed(word, composed_);
    lower_case(word, word_);
    stop_words_.emplace(analysis_.lowercase ? word_ : word);
  }
}

void Analyzer::analyze(std::string_view run, std::string& terms) {
  tokenizer_.split(run, [&](std::string_view token) {
    if (analysis_.tokens == Tokens::words) token = composed(token, composed_);
    if (analysis_.drop_numbers && is_number(token)) return;
    if (analysis_.drop_possessives) token = without_possessive(token);
    analysis_.lowercase ? lower_case(token, word_) : void(word_ = token);
    if (word_.empty() ||
        (analysis_.min_length > 1 && count_characters(word_) < analysis_.min_length) ||
        stop_words_.contains(word_))
      return;
    (terms += stemmer_ ? stem_of(word_) : word_) += ' ';
  });
}

const std::string& Analyzer::stem_of(const std::string& word) {
  constexpr std::size_t entry_overhead = 112;
  if (word.size() <= 8 && analysis_.stem == "porter" && count_characters(word) <= 2) return word;
  if (const auto known = stems_.find(word); known != stems_.end()) return known->second;
  if ((stems_bytes_ += entry_overhead + 2 * word.size()) > memory_) {
    stems_.clear();
    stems_bytes_ = 0;
  }
  const std::string text = stemmer_(word);
  return stems_.emplace(word, text.empty() ? word : text).first->second;
}

}  // namespace rankfold::detail
