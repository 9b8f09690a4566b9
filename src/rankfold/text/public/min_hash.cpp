// MinHash over word n-grams. A rolling hash gives each n-gram in constant time, and 256
// multiply-add hashes of it are minimized with vector instructions.

#include "rankfold/text/public/min_hash.h"

#include "rankfold/base/public/error.h"
#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/public/strings.h"
#include "rankfold/text/minima.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold {

using namespace detail;

namespace {

constexpr std::uint64_t rolling_base = 0x9e3779b97f4a7c15;

// The result's bits all depend on both numbers'.
std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const Uint128 product = Uint128{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::uint64_t scrambled(std::uint64_t bits) {
  return folded_product(bits ^ 0xa0761d6478bd642f, 0xd6e8feb86659fd93);
}

// Sixteen bytes can be read from any word's start.
[[gnu::always_inline]] inline std::uint64_t hash_of_word(std::string_view word) {
  if (word.size() > 16) [[unlikely]]
    return hash_bytes(word);
  static constexpr auto ones_then_zeros = [] {
    std::array<char, 32> bytes{};
    std::fill_n(bytes.begin(), 16, '\xff');
    return bytes;
  }();
  const char* const mask = &ones_then_zeros[16 - word.size()];
  // Both constants hold a space, so no word makes a factor 0.
  return folded_product(
      (load<std::uint64_t>(word.data()) & load<std::uint64_t>(mask)) ^ 0x8ebc6af09c88c620,
      (load<std::uint64_t>(word.data() + 8) & load<std::uint64_t>(mask + 8)) ^ 0xe7037ed1a0b42820);
}

// Where a text may be cut without changing its words.
bool is_between_words(std::string_view text) {
  const char c = text[0];
  if (is_ascii(c)) return !is_letter(c) && !is_digit(c) && symbols_in_words.find(c) == npos;
  const std::u32string parts = folded_and_decomposed(take_first(text));
  return !parts.empty() && is_of_script_without_spaces(parts[0]);
}

}  // namespace

MinHash::MinHash(std::size_t words_in_ngram) : length_(words_in_ngram), forms_(" ") {
  if (length_ == 0) throw UsageError("an n-gram has at least one word");
  for (std::size_t i = 0; i < length_; ++i) power_ *= rolling_base;
  for (std::size_t k = 0; k < size; ++k)
    factors_[k] = static_cast<std::uint32_t>(hash_bytes(bytes_of(&k))) | 1;
}

const MinHash::Signature& MinHash::sign(std::string_view text) {
  minima_.fill(UINT32_MAX);
  if (word_hashes_.size() < length_) word_hashes_.resize(length_);
  std::fill_n(word_hashes_.begin(), length_, 0);
  rolling_ = words_seen_ = 0;
  // In chunks that stay in the cache.
  for (std::string_view rest = text; !rest.empty();) {
    std::size_t end = std::min(rest.size(), 8 * kib);
    while (end < rest.size() && !is_between_words(rest.substr(end))) ++end;
    add_words(words_of(rest.substr(0, end)));
    rest.remove_prefix(end);
  }
  if (words_seen_ < length_) {
    const std::uint64_t whole = words_seen_ == 0 ? hash_bytes(text) : scrambled(rolling_);
    lower_minima({&whole, 1}, factors_.data(), minima_);
  }
  return minima_;
}

// The same words, with spaces between them.
std::string_view MinHash::words_of(std::string_view text) {
  words_.clear();
  while (!text.empty()) {
    char* const to = words_.room(text.size() + 64);
    const std::size_t copied = copy_ascii_words(text, to);
    words_.end_at(to + copied);
    text.remove_prefix(copied);
    text.remove_prefix(add_other_characters(text));
  }
  return words_.view();
}

std::string_view MinHash::form_of(char32_t character) {
  constexpr std::uint32_t sizes = 128;
  if (character >= form_of_.size()) form_of_.resize(std::bit_ceil(std::size_t{character} + 1));
  std::uint32_t& known = form_of_[character];
  if (known == 0) {
    const std::size_t start = forms_.size();
    for (const char32_t part : folded_and_decomposed(character)) {
      const bool belongs =
          is_letter_or_digit(part) ||
          (part < 0x80 ? symbols_in_words.find(static_cast<char>(part)) != npos : is_symbol(part));
      if (!belongs || is_of_script_without_spaces(part)) forms_ += ' ';
      if (belongs) append_utf8(forms_, part);
    }
    known = narrow<std::uint32_t>(start * sizes + forms_.size() - start);
  }
  return {forms_.data() + known / sizes, known % sizes};
}

// Up to the next ASCII, but for single spaces. Returns how many bytes those are.
std::size_t MinHash::add_other_characters(std::string_view text) {
  constexpr char32_t invalid = 0xfffd;
  std::string_view rest = text;
  while (!rest.empty() &&
         (!is_ascii(rest[0]) || (rest[0] == ' ' && rest.size() > 1 && !is_ascii(rest[1])))) {
    const char* const start = rest.data();
    const char32_t character = take_first(rest);
    const std::string_view bytes(start, rest.data());
    words_.append(character != invalid ? form_of(character) : (bytes == "\ufffd" ? " " : bytes));
  }
  return text.size() - rest.size();
}

// `word_hashes_` starts with those of the last n-gram's words, or with zeros.
void MinHash::add_words(std::string_view words) {
  // A chunk without a place to cut it may be long, but then so are its words.
  std::size_t most = words.size() / 2 + 1;
  if (most > 64 * kib) most = static_cast<std::size_t>(std::ranges::count(words, ' ')) + 1;
  if (word_hashes_.size() < length_ + most) word_hashes_.resize(length_ + most);
  if (ngram_hashes_.size() < most) ngram_hashes_.resize(most);
  const std::uint64_t* const leaving = word_hashes_.data();
  std::uint64_t* const entering = word_hashes_.data() + length_;
  std::uint64_t* const ngrams = ngram_hashes_.data();
  std::size_t count = 0;
  for_each_word(words, [&](std::string_view word) { entering[count++] = hash_of_word(word); });
  std::uint64_t rolling = rolling_;
  for (std::size_t i = 0, power = power_; i < count; ++i) {
    rolling = rolling * rolling_base + (entering[i] - leaving[i] * power);
    ngrams[i] = scrambled(rolling);
  }
  const std::size_t unfinished =
      words_seen_ < length_ ? std::min<std::size_t>(count, length_ - 1 - words_seen_) : 0;
  lower_minima({ngrams + unfinished, count - unfinished}, factors_.data(), minima_);
  std::memmove(word_hashes_.data(), leaving + count, length_ * sizeof(std::uint64_t));
  rolling_ = rolling;
  words_seen_ += count;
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
