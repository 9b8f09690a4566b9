// MinHash over word n-grams. A rolling hash gives each n-gram in constant time, and 256
// multiply-add hashes of it are minimized with vector instructions.

#include "rankfold/text/public/min_hash.h"

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/hash.h"
#include "rankfold/text/minima.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/word_hash.h"

namespace rankfold {

using namespace detail;

MinHash::MinHash(std::size_t words_in_ngram) : length_(words_in_ngram), ngrams_(words_in_ngram) {
  if (length_ == 0) throw UsageError("an n-gram has at least one word");
  for (std::size_t k = 0; k < size; ++k)
    factors_[k] = static_cast<std::uint32_t>(hash_bytes(bytes_of(&k))) | 1;
}

const MinHash::Signature& MinHash::sign(std::string_view text) {
  minima_.fill(UINT32_MAX);
  ngrams_.restart();
  normalizer_.normalize(text, [this](std::string_view words) {
    std::uint64_t* const hashes = ngrams_.room_for(words);
    std::size_t count = 0;
    for_each_word(words, [&](std::string_view word) { hashes[count++] = hash_of_word(word); });
    lower_minima(ngrams_.roll(count), factors_.data(), minima_);
  });
  if (ngrams_.words_seen() < length_) {
    const std::uint64_t whole =
        ngrams_.words_seen() == 0 ? hash_bytes(text) : ngrams_.of_last_words();
    lower_minima({&whole, 1}, factors_.data(), minima_);
  }
  return minima_;
}

MinHash::Sketch MinHash::sketch_of(const Signature& signature) {
  Sketch sketch;
  for (std::size_t k = 0; k < size; ++k)
    sketch[k] = static_cast<std::uint8_t>(signature[k] * 0x9e3779b1 >> 24);
  return sketch;
}

double MinHash::similarity(const Sketch& a, const Sketch& b) {
  constexpr double by_chance = 1.0 / 256;
  const double share = static_cast<double>(count_equal_bytes(a, b.data())) / size;
  return (share - by_chance) / (1 - by_chance);
}

}  // namespace rankfold
