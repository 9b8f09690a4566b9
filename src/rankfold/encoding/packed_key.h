#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "rankfold/base/public/bytes.h"
#include "rankfold/base/public/hash.h"
#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"

namespace rankfold::detail {

[[gnu::always_inline]] inline std::uint64_t fold_multiply(std::uint64_t a, std::uint64_t b) {
  std::uint64_t low = a;
  asm("" : "+r"(low));  // given one product for both halves, GCC passes it through the stack
  return low * b ^ static_cast<std::uint64_t>(Uint128{a} * b >> 64);
}

// Maps a hash evenly onto 0..count-1.
inline std::size_t scale_hash(std::uint64_t hash, std::size_t count) {
  return static_cast<std::size_t>((Uint128{hash} * count) >> 64);
}

// A key in two words, with the short-string optimization, so that comparing keys seldom follows a
// pointer. All zeros is no key.
//
// | Key            | Bytes 0 to 7          | Bytes 8 to 14         | Byte 15        |
// |----------------|-----------------------|-----------------------|----------------|
// | up to 15 bytes | the text              | more of it, and zeros | its length + 1 |
// | longer         | the address of a copy | its hash              | 0xff           |
class PackedKey {
 public:
  static constexpr std::size_t longest_inline = 15;
  static constexpr std::size_t copy_header = sizeof(std::uint32_t);

  [[gnu::always_inline]] static PackedKey of_short(std::string_view text) {
    const LengthMask& of_length = masks[text.size()];
    return std::bit_cast<PackedKey>((load_short(text) & of_length.mask) | of_length.tag);
  }

  // Writes the copy to `home`, which needs copy_header bytes more than the text.
  static PackedKey of_long(std::string_view text, char* home) {
    store(home, static_cast<std::uint32_t>(text.size()));
    text.copy(home + copy_header, text.size());
    return {std::bit_cast<std::uint64_t>(home), hash_bytes(text) | long_tag};
  }

  // An independent, well mixed hash for each seed, for choosing a rank or a partition.
  [[gnu::always_inline]] std::uint64_t spread(std::uint64_t seed) const {
    return fold_multiply(hash(0) ^ seed, 0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15;
  }
  [[gnu::always_inline]] static std::uint64_t spread_of(std::string_view text, std::uint64_t seed) {
    return (text.size() <= longest_inline ? of_short(text)
                                          : PackedKey(0, hash_bytes(text) | long_tag))
        .spread(seed);
  }

  PackedKey() = default;

  // This long key with its copy at another address.
  PackedKey copied_to(char* home) const {
    std::memcpy(home, copy(), copy_header + view().size());
    return {std::bit_cast<std::uint64_t>(home), high_};
  }

  bool empty() const { return high_ == 0; }
  bool is_long() const { return high_ >= long_tag; }
  bool same_words(const PackedKey& other) const {
    return ((low_ ^ other.low_) | (high_ ^ other.high_)) == 0;
  }
  // Neither empty nor the same as a short key, found without a branch.
  bool is_other_than(const PackedKey& other) const {
    return std::min(high_, (low_ ^ other.low_) | (high_ ^ other.high_)) != 0;
  }
  [[gnu::always_inline]] bool operator==(const PackedKey& other) const {
    return high_ == other.high_ &&
           (low_ == other.low_ || (is_long() && same_copies(copy(), other.copy())));
  }

  [[gnu::always_inline]] void prefetch_copy() const {
    const char* const start =
        std::bit_cast<const char*>(is_long() ? low_ : std::bit_cast<std::uint64_t>(this));
    __builtin_prefetch(start);
    __builtin_prefetch(start + copy_header + longest_inline);
  }

  // The value of one to eight digits without a leading zero; else UINT32_MAX.
  std::uint32_t as_number() const {
    const std::uint64_t size = (high_ >> 56) - 1;
    const std::uint64_t digits = (low_ ^ 0x3030303030303030) << ((64 - 8 * size) & 63);
    const bool all_digits = non_digits_in(digits) == 0;
    const bool plain = (size - 1 < 8) & all_digits & (((low_ & 0xff) != '0') | (size == 1));
    return plain ? value_of_digits(digits) : UINT32_MAX;
  }

  // A quick hash for a table's slots. Use its high bits.
  [[gnu::always_inline]] std::uint64_t hash(std::uint64_t seed) const {
    const std::uint64_t low = is_long() ? 0 : low_;
    // Each word is mixed on its own: in a product of the two, one could wipe out the other.
    return (fold_multiply(low, 0xa0761d6478bd642f) ^ fold_multiply(high_, 0xe7037ed1a0b428db)) *
           (0x9e3779b97f4a7c15 + 2 * seed);
  }

  // For a short key, valid as long as this object.
  std::string_view view() const {
    if (is_long()) return {copy() + copy_header, load<std::uint32_t>(copy())};
    return {reinterpret_cast<const char*>(this), static_cast<std::size_t>(high_ >> 56) - 1};
  }

 private:
  struct LengthMask {
    TwoWords mask;
    TwoWords tag;
  };
  static constexpr std::uint64_t long_tag = std::uint64_t{0xff} << 56;
  static constexpr std::array<LengthMask, 16> masks = [] {
    std::array<LengthMask, 16> all{};
    for (std::uint64_t size = 0; size < all.size(); ++size) {
      const Uint128 mask = (Uint128{1} << (8 * size)) - 1;
      all[size] = {
          TwoWords{static_cast<std::uint64_t>(mask), static_cast<std::uint64_t>(mask >> 64)},
          TwoWords{0, (size + 1) << 56}};
    }
    return all;
  }();

  PackedKey(std::uint64_t low, std::uint64_t high) : low_(low), high_(high) {}
  [[gnu::noinline]] static bool same_copies(const char* a, const char* b) {
    const auto size = load<std::uint32_t>(a);
    return size == load<std::uint32_t>(b) &&
           std::memcmp(a + copy_header, b + copy_header, size) == 0;
  }
  const char* copy() const { return std::bit_cast<const char*>(low_); }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace rankfold::detail
