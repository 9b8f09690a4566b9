#pragma once

// A blocked Bloom filter in an array of words. A key has four bits of one word, so a test costs one
// cache miss. Filters of one size merge by a bitwise or.

#include <span>

#include "rankfold/encoding/packed_key.h"

namespace rankfold::detail {

class BloomFilter {
 public:
  explicit BloomFilter(std::span<std::uint64_t> words) : words_(words) {}

  void add(std::uint64_t hash) const { word_of(hash) |= bits_of(hash); }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&word_of(hash)); }
  bool may_have(std::uint64_t hash) const { return (~word_of(hash) & bits_of(hash)) == 0; }

 private:
  std::uint64_t& word_of(std::uint64_t hash) const {
    return words_[scale_hash(hash, words_.size())];
  }
  static std::uint64_t bits_of(std::uint64_t hash) {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; shift < 24; shift += 6)
      bits |= std::uint64_t{1} << (hash >> shift & 63U);
    return bits;
  }

  std::span<std::uint64_t> words_;
};

}  // namespace rankfold::detail
