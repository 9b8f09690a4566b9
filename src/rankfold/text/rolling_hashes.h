#pragma once

#include <span>
#include <vector>

#include "rankfold/text/word_hash.h"

namespace rankfold::detail {

// A hash of each n words in a row, in constant time, for words that come a chunk at a time.
class RollingHashes {
 public:
  explicit RollingHashes(std::size_t length) : length_(length), words_(length) {
    for (std::size_t i = 0; i < length; ++i) power_ *= rolling_base;
  }

  void restart() {
    std::fill_n(words_.begin(), length_, 0);
    rolling_ = words_seen_ = 0;
  }

  // For the hashes of all words in this text, and one more.
  std::uint64_t* room_for(std::string_view text) {
    // A chunk without a place to cut it may be long, but then so are its words.
    std::size_t most = text.size() / 2 + 2;
    if (most > 1 << 16)
      most = 2 + static_cast<std::size_t>(
                     std::ranges::count_if(text, [](char c) { return c == ' ' || c == '\t'; }));
    if (words_.size() < length_ + most) words_.resize(length_ + most);
    if (ngrams_.size() < most) ngrams_.resize(most);
    return words_.data() + length_;
  }

  // Takes so many words from that room, and gives the n-grams that end at them.
  std::span<const std::uint64_t> roll(std::size_t count) {
    const std::uint64_t* const leaving = words_.data();
    const std::uint64_t* const entering = leaving + length_;
    std::uint64_t* const ngrams = ngrams_.data();
    std::uint64_t rolling = rolling_;
    for (std::size_t i = 0, power = power_; i < count; ++i) {
      rolling = rolling * rolling_base + (entering[i] - leaving[i] * power);
      ngrams[i] = scrambled(rolling);
    }
    const std::size_t unfinished =
        words_seen_ < length_ ? std::min<std::size_t>(count, length_ - 1 - words_seen_) : 0;
    std::memmove(words_.data(), leaving + count, length_ * sizeof(std::uint64_t));
    rolling_ = rolling;
    words_seen_ += count;
    return {ngrams + unfinished, count - unfinished};
  }

  std::uint64_t words_seen() const { return words_seen_; }
  std::uint64_t of_last_words() const { return scrambled(rolling_); }  // even if they are fewer

 private:
  std::size_t length_;
  std::uint64_t power_ = 1;           // of the base, for the word that leaves
  std::vector<std::uint64_t> words_;  // it starts with those of the last n-gram, or with zeros
  std::vector<std::uint64_t> ngrams_;
  std::uint64_t rolling_ = 0;
  std::uint64_t words_seen_ = 0;
};

}  // namespace rankfold::detail
