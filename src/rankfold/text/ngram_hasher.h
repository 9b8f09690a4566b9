#pragma once

#include <span>

#include "rankfold/text/rolling_hashes.h"
#include "rankfold/text/word_normalizer.h"

namespace rankfold::detail {

// Hashes of a text's runs of n words, without letter case, accents or punctuation. One writer has
// "well-known" where another has "well known" or "wellknown", so words that only punctuation parts
// are hashed both apart and joined.
class NgramHasher {
 public:
  using VisitHashes = FunctionRef<void(std::span<const std::uint64_t>)>;

  explicit NgramHasher(std::size_t words) : length_(words), apart_(words), joined_(words) {}

  void hash(std::string_view text, VisitHashes visit);

 private:
  void add_words(std::string_view words, VisitHashes visit);
  void visit_joined(std::size_t words, VisitHashes visit);

  std::size_t length_;
  WordNormalizer normalizer_{false};
  RollingHashes apart_;
  RollingHashes joined_;
  Bytes parts_;                     // of a word that is being joined
  std::vector<std::size_t> joins_;  // the places of those among the joined words
  std::size_t differing_ = 0;       // the next joined n-grams, from those that are hashed apart
};

}  // namespace rankfold::detail
