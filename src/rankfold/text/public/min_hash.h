#pragma once

#include <array>
#include <string>
#include <vector>

#include "rankfold/text/rolling_hashes.h"
#include "rankfold/text/word_normalizer.h"

namespace rankfold {

// Signatures of the set of a text's n-grams (Broder, 1997). At each place, two agree with a chance
// that is the sets' Jaccard similarity. They are the same on every machine.
//
// Words are runs of letters, digits and symbols such as + and #, in any case and composed or not.
// In a script without spaces, each letter is a word. Bytes that are not UTF-8 count as letters.
// A text with fewer words is one n-gram, and one without any stands for its bytes.
class MinHash {
 public:
  static constexpr std::size_t size = 256;
  using Signature = std::array<std::uint32_t, size>;
  using Sketch = std::array<std::uint8_t, size>;  // a byte for each place

  explicit MinHash(std::size_t words_in_ngram);

  const Signature& sign(std::string_view text);  // valid until the next call
  static Sketch sketch_of(const Signature& signature);
  // An estimate, with a standard deviation of at most 0.032.
  static double similarity(const Sketch& a, const Sketch& b);

 private:
  std::size_t length_;
  Signature factors_{};
  Signature minima_{};
  detail::WordNormalizer normalizer_{true};
  detail::RollingHashes ngrams_;
};

}  // namespace rankfold
