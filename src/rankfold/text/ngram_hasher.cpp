#include "rankfold/text/ngram_hasher.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/text/public/words.h"

namespace rankfold::detail {

void NgramHasher::hash(std::string_view text, VisitHashes visit) {
  apart_.restart();
  joined_.restart();
  differing_ = 0;
  normalizer_.normalize(text, [&](std::string_view words) { add_words(words, visit); });
}

void NgramHasher::add_words(std::string_view words, VisitHashes visit) {
  std::uint64_t* const apart = apart_.room_for(words);
  std::uint64_t* const joined = joined_.room_for(words);
  std::size_t count = 0;
  std::size_t joined_count = 0;
  std::string_view last;
  joins_.clear();
  const auto end_join = [&] {
    if (!joins_.empty()) joined[joins_.back()] = hash_of_word(parts_.view());
  };
  const auto join = [&](std::string_view word) __attribute__((noinline)) {
    if (joins_.empty() || joins_.back() != joined_count - 1) {
      end_join();
      joins_.push_back(joined_count - 1);
      parts_.clear();
      parts_.append(last);
    }
    parts_.append(word);
  };
  for_each_word(
      words, [&](std::string_view word) __attribute__((always_inline)) {
        const std::uint64_t hash = apart[count++] = hash_of_word(word);
        const bool follows_space = count == 1 || word.data()[-1] == ' ' ||
                                   std::find(last.end(), word.begin(), ' ') != word.begin();
        follows_space ? void(joined[joined_count++] = hash) : join(word);
        last = word;
      });
  end_join();
  visit(apart_.roll(count));
  visit_joined(joined_count, visit);
}

// Only the n-grams with a joined word in them are new.
void NgramHasher::visit_joined(std::size_t words, VisitHashes visit) {
  const std::span<const std::uint64_t> ngrams = joined_.roll(words);
  std::size_t done = words - ngrams.size();
  const auto visit_ending_in = [&, unfinished = done](std::size_t first, std::size_t end) {
    first = std::max(first, done);
    end = std::min(end, words);
    if (first < end) visit(ngrams.subspan(first - unfinished, end - first));
    done = std::max(done, end);
  };
  visit_ending_in(0, differing_);
  for (const std::size_t place : joins_) visit_ending_in(place, differing_ = place + length_);
  differing_ -= std::min(differing_, words);
}

}  // namespace rankfold::detail
