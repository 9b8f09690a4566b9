#include "rankfold/text/word_normalizer.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold::detail {

void WordNormalizer::normalize(std::string_view text, FunctionRef<void(std::string_view)> visit) {
  while (!text.empty()) {
    std::size_t end = std::min(text.size(), 8 * kib);
    while (end < text.size() && !can_cut_before(text.substr(end))) ++end;
    words_.clear();
    for (std::string_view rest = text.substr(0, end); !rest.empty();) {
      char* const to = words_.room(rest.size() + 64);
      const std::size_t copied = copy_ascii_words(rest, keeps_symbols_, to);
      words_.end_at(to + copied);
      rest.remove_prefix(copied);
      rest.remove_prefix(add_other_characters(rest));
    }
    visit(words_.view());
    text.remove_prefix(end);
  }
}

bool WordNormalizer::can_cut_before(std::string_view text) const {
  const char c = text[0];
  if (is_ascii(c))
    return keeps_symbols_ ? !is_letter(c) && !is_digit(c) && symbols_in_words.find(c) == npos
                          : is_space(c);
  const std::u32string parts = folded_and_decomposed(take_first(text));
  return !parts.empty() && is_of_script_without_spaces(parts[0]);
}

std::string_view WordNormalizer::form_of(char32_t character) {
  constexpr std::uint32_t sizes = 128;
  if (character >= form_of_.size()) form_of_.resize(std::bit_ceil(std::size_t{character} + 1));
  std::uint32_t& known = form_of_[character];
  if (known == 0) {
    const std::size_t start = forms_.size();
    for (const char32_t part : folded_and_decomposed(character)) {
      if (!keeps_symbols_ && is_combining_mark(part)) continue;
      const bool is_kept_symbol =
          keeps_symbols_ &&
          (part < 0x80 ? symbols_in_words.find(static_cast<char>(part)) != npos : is_symbol(part));
      const bool belongs = is_letter_or_digit(part) || is_kept_symbol;
      if (!belongs) forms_ += is_white_space(part) ? ' ' : '\t';
      if (belongs && is_of_script_without_spaces(part)) forms_ += ' ';
      if (belongs) append_utf8(forms_, part);
    }
    known = narrow<std::uint32_t>(start * sizes + forms_.size() - start);
  }
  return {forms_.data() + known / sizes, known % sizes};
}

// Up to the next ASCII, but for single spaces. Returns how many bytes those are.
std::size_t WordNormalizer::add_other_characters(std::string_view text) {
  constexpr char32_t invalid = 0xfffd;
  std::string_view rest = text;
  while (!rest.empty() &&
         (!is_ascii(rest[0]) || (rest[0] == ' ' && rest.size() > 1 && !is_ascii(rest[1])))) {
    const char* const start = rest.data();
    const char32_t character = take_first(rest);
    const std::string_view bytes(start, rest.data());
    words_.append(character != invalid ? form_of(character) : (bytes == "\ufffd" ? "\t" : bytes));
  }
  return text.size() - rest.size();
}

}  // namespace rankfold::detail
