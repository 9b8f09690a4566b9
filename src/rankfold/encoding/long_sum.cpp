// A superaccumulator (Kulisch): a fixed-point number with a bit for every place that a double can
// have. Sums are exact in any order, at the price of over 500 bytes each.

#include "rankfold/encoding/long_sum.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

namespace {

constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
constexpr unsigned special_exponent = 0x7ff;
constexpr std::uint32_t most_uncarried = 1U << 28;

std::uint64_t significand(std::uint64_t bits) {
  return (bits & (hidden_bit - 1)) | ((bits >> 52 & special_exponent) != 0 ? hidden_bit : 0);
}

}  // namespace

void LongSum::add_scaled(std::uint64_t magnitude, unsigned exponent_field, bool negative) {
  const unsigned position = std::max(exponent_field, 1U) - 1;
  Uint128 shifted = Uint128{magnitude} << (position % 32);
  for (std::size_t digit = position / 32; shifted != 0; ++digit, shifted >>= 32) {
    const std::int64_t part = static_cast<std::uint32_t>(shifted);
    digits_[digit] += negative ? -part : part;
  }
  if (++uncarried_ >= most_uncarried) carry();
}

void LongSum::add(double term) {
  if (!std::isfinite(term)) {
    special_[0] += term < 0 ? 0 : 1;
    special_[1] += term > 0 ? 0 : 1;
    return;
  }
  const auto bits = std::bit_cast<std::uint64_t>(term);
  add_scaled(significand(bits), bits >> 52 & special_exponent, std::signbit(term));
}

// Terms of one sign and exponent add as plain integers, until their bin is nearly full.
void LongSum::add(std::span<const double> terms) {
  std::array<std::uint64_t, 4096> bins{};
  const auto empty_bin = [&](unsigned bin) {
    add_scaled(bins[bin], bin & special_exponent, bin > special_exponent);
    bins[bin] = 0;
  };
  for (const double term : terms) {
    const auto bits = std::bit_cast<std::uint64_t>(term);
    const auto bin = static_cast<unsigned>(bits >> 52);
    if ((bin & special_exponent) == special_exponent) {
      add(term);
    } else if ((bins[bin] += significand(bits)) >> 63 != 0) {
      empty_bin(bin);
    }
  }
  for (unsigned bin = 0; bin < bins.size(); ++bin) {
    if (bins[bin] != 0) empty_bin(bin);
  }
}

LongSum& LongSum::operator+=(const LongSum& other) {
  for (std::size_t i = 0; i < digits_.size(); ++i) digits_[i] += other.digits_[i];
  for (std::size_t i = 0; i < special_.size(); ++i) special_[i] += other.special_[i];
  uncarried_ += other.uncarried_ + 1;
  if (uncarried_ >= most_uncarried) carry();
  return *this;
}

// Leaves every digit in 0..2^32-1, but for the last, which holds the sign.
void LongSum::carry() {
  for (std::size_t i = 0; i + 1 < digits_.size(); ++i) {
    digits_[i + 1] += digits_[i] >> 32;
    digits_[i] &= 0xffffffff;
  }
  uncarried_ = 0;
}

double LongSum::value() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (special_[0] != 0 && special_[1] != 0) return std::numeric_limits<double>::quiet_NaN();
  if (special_[0] != 0 || special_[1] != 0) return special_[0] != 0 ? infinity : -infinity;

  LongSum sum = *this;
  sum.carry();
  const bool negative = sum.digits_.back() < 0;
  if (negative) {
    for (std::int64_t& digit : sum.digits_) digit = -digit;
    sum.carry();
  }
  // At least 65 leading bits, and one more if anything follows, round as the whole sum does.
  std::size_t rest = sum.digits_.size();
  Uint128 leading = 0;
  while (rest > 0 && leading >> 64 == 0) {
    leading = leading << 32 | static_cast<std::uint64_t>(sum.digits_[--rest]);
  }
  for (std::size_t i = 0; i < rest; ++i) leading |= sum.digits_[i] != 0 ? 1U : 0U;
  const double magnitude =
      std::ldexp(static_cast<double>(leading), 32 * static_cast<int>(rest) - 1074);
  return negative ? -magnitude : magnitude;
}

LongSum::Words LongSum::words() const {
  LongSum sum = *this;
  sum.carry();
  Words words{};
  std::ranges::copy(special_, std::ranges::copy(sum.digits_, words.begin()).out);
  return words;
}

LongSum LongSum::of_words(const Words& words) {
  LongSum sum;
  std::copy_n(words.begin(), sum.digits_.size(), sum.digits_.begin());
  std::copy(words.end() - 2, words.end(), sum.special_.begin());
  sum.carry();
  return sum;
}

}  // namespace rankfold::detail
