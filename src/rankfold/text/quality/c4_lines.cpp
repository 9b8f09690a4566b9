// C4's rules for lines, in the order in which datatrove applies them.

#include "rankfold/text/quality/c4_lines.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/quality/measures.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {
namespace {

constexpr auto phrases_of_notices =
    std::to_array<std::string_view>({"terms of use", "privacy policy", "cookie policy",
                                     "uses cookies", "use of cookies", "use cookies"});

// It may be wrong only where it says yes.
bool may_have_c4_phrase(std::string_view text) {
  static const std::array<std::string, 5> parts{"lorem ipsum", "javascript", "terms of use",
                                                "privacy policy", "cookie"};
  return before_any_of(text, parts) < text.size() || text.find('{') != npos;
}

// `text` starts with a bracket.
std::size_t length_of_citation(std::string_view text) {
  for (const std::string_view mark : {"[edit]", "[citation needed]"}) {
    if (text.starts_with(mark)) return mark.size();
  }
  const std::size_t end = text.find_first_not_of("0123456789", 1);
  return end != npos && text[end] == ']' ? end + 1 : 0;
}

bool has_closing_punctuation(std::string_view line) {
  return !line.empty() && std::string_view(".?!\"'").find(line.back()) != npos &&
         !line.ends_with("...");
}

// Removes the next word and the white space before it, and returns its length in characters.
std::size_t take_word(std::string_view& line) {
  std::size_t length = 0;
  while (!line.empty()) {
    const char first = line[0];
    if (is_ascii(first)) line.remove_prefix(1);
    const bool is_gap = is_ascii(first) ? is_space(first) : is_white_space(take_first(line));
    if (is_gap && length > 0) break;
    length += is_gap ? 0U : 1U;
  }
  return length;
}

}  // namespace

bool C4LineFilter::has_enough_words(std::string_view line) const {
  std::size_t words = 0;
  while (static_cast<double>(words) < rules_.fewest_words && take_word(line) > 0) ++words;
  return static_cast<double>(words) >= rules_.fewest_words;
}

bool C4LineFilter::has_long_word(std::string_view line) const {
  const auto is_long = [this](std::size_t size) {
    return static_cast<double>(size) > rules_.longest_word;
  };
  bool has_one = false;
  if (is_long(line.size()))
    for_each_word(line, [&](std::string_view run) {
      while (is_long(run.size())) has_one |= is_long(take_word(run));
    });
  return has_one;
}

std::string_view C4LineFilter::without_citations(std::string_view line) {
  if (line.find('[') == npos) return line;
  line_.clear();
  for (std::size_t at = 0; (at = line.find('[')) != npos;) {
    const std::size_t citation = length_of_citation(line.substr(at));
    line_.append(line.substr(0, citation > 0 ? at : at + 1));
    line.remove_prefix(at + std::max<std::size_t>(citation, 1));
  }
  line_.append(line);
  return line_.view();
}

C4LineFilter::Finding C4LineFilter::add_line(std::string_view line, bool may_have_phrases) {
  if (!has_enough_words(line) || has_long_word(line)) return Finding::none;
  const std::size_t size = line.size();
  line = without_citations(line);
  if (rules_.needs_closing_punctuation && !has_closing_punctuation(line)) return Finding::none;
  if ((may_have_phrases || line.size() < size) && may_have_c4_phrase(line)) {
    lower_ = ascii_lower(line);
    const auto has = [this](std::string_view phrase) { return lower_.find(phrase) != npos; };
    if (rules_.stops_at_lorem_ipsum && has("lorem ipsum")) return Finding::lorem_ipsum;
    if (has("javascript")) return Finding::none;
    if (rules_.stops_at_curly_bracket && has("{")) return Finding::curly_bracket;
    if (std::ranges::any_of(phrases_of_notices, has)) return Finding::none;
  }
  kept_.append(line);
  kept_.push_back('\n');
  return Finding::none;
}

C4LineFilter::Finding C4LineFilter::filter(std::string_view text) {
  kept_.clear();
  kept_.room(text.size() + 1);
  const bool may_have_phrases = may_have_c4_phrase(text);
  Finding found = Finding::none;
  for_each_line(text, [&](std::string_view line) {
    if (found == Finding::none) found = add_line(without_white_space(line), may_have_phrases);
  });
  return found;
}

std::string_view C4LineFilter::kept_lines() const { return without_white_space(kept_.view()); }

}  // namespace rankfold::detail
