#pragma once

// Tokens as the published quality rules count them: most punctuation, 's and n't are split off a
// word, and so is a hyphen between words. Numbers, abbreviations and URLs stay whole.

#include "rankfold/base/public/function_ref.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/word_hash.h"

namespace rankfold::detail {

// Whether it has from 1 to 16 bytes, all of them ASCII letters, as most words have.
[[gnu::always_inline]] inline bool is_plain_word(std::string_view word) {
  if (word.size() > 16) [[unlikely]]
    return false;
  using Sixteen [[gnu::vector_size(16)]] = std::uint8_t;
  const Sixteen from_a = (std::bit_cast<Sixteen>(load_short(word)) | 0x20) - 'a';
  const TwoWords others = std::bit_cast<TwoWords>(from_a > 25) & mask_of_bytes(word.size());
  return (others[0] | others[1]) == 0;
}

// `run` has no ASCII white space.
void split_into_english_tokens(std::string_view run, FunctionRef<void(std::string_view)> visit);

// Calls `visit_plain` with each token that is known to be a plain word, and `visit` with the
// others.
template <class VisitPlain, class Visit>
void for_each_english_token(std::string_view text, VisitPlain visit_plain, Visit visit) {
  for_each_word(
      text, [&](std::string_view run) __attribute__((always_inline)) {
        is_plain_word(run) ? visit_plain(run) : split_into_english_tokens(run, visit);
      });
}

// A sentence starts at the first token, and at the first word after each . ! or ?
std::uint64_t count_sentences(std::string_view text);

}  // namespace rankfold::detail
