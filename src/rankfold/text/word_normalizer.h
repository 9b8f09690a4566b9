#pragma once

#include <string>
#include <vector>

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/function_ref.h"

namespace rankfold::detail {

// Rewrites text for comparing its words: case is folded, and characters are decomposed. White space
// becomes spaces, and all else between words becomes tabs. In a script without spaces, each letter
// starts a word. Bytes that are not UTF-8 count as letters.
class WordNormalizer {
 public:
  // Beside letters and digits, words may keep their accents, and symbols such as + and #.
  explicit WordNormalizer(bool keeps_symbols) : keeps_symbols_(keeps_symbols) {}

  // Gives the result in chunks that stay in the cache. None ends within a word, and without
  // symbols each ends at a space.
  void normalize(std::string_view text, FunctionRef<void(std::string_view)> visit);

 private:
  bool can_cut_before(std::string_view text) const;
  std::size_t add_other_characters(std::string_view text);
  std::string_view form_of(char32_t character);

  bool keeps_symbols_;
  Bytes words_;
  // What stands for each character, once it has been met: its place and size in `forms_`.
  std::vector<std::uint32_t> form_of_;
  std::string forms_ = " ";
};

}  // namespace rankfold::detail
