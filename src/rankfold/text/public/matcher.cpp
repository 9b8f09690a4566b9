#include "rankfold/text/public/matcher.h"

#include <numeric>
#include <utility>
#include <vector>

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/public/unicode.h"
#include "rankfold/text/scan.h"

namespace rankfold {
namespace {

bool is_word_character(char32_t character) {
  return character == '_' || is_letter_or_digit(character);
}

bool stands_alone(std::string_view before, std::string_view after) {
  return (before.empty() || !is_word_character(take_last(before))) &&
         (after.empty() || !is_word_character(take_first(after)));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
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

NearNames::NearNames(std::string_view wanted) : wanted_(fold_case(wanted)) {}

void NearNames::offer(std::string_view name) {
  constexpr std::size_t kept = 5;
  const std::string folded = fold_case(name.substr(0, 200));
  const std::size_t distance = edit_distance(wanted_, folded);
  nearest_.emplace(folded.find(wanted_) != npos ? std::min<std::size_t>(distance, 1) : distance,
                   name);
  if (nearest_.size() > kept) nearest_.erase(std::prev(nearest_.end()));
}

std::string NearNames::list() const {
  std::string names;
  for (const auto& entry : nearest_) names += (names.empty() ? "" : ", ") + excerpt(entry.second);
  return names.empty() ? "none" : names;
}

}  // namespace rankfold
