#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace rankfold::detail {

// A sum of doubles with a place for every bit that a double can have.
class LongSum {
 public:
  void add(double term);
  void add(std::span<const double> terms);  // several times faster than one by one
  LongSum& operator+=(const LongSum& other);
  double value() const;  // the nearest double, ties to even

  // Adding the words of several sums, as integers, gives the words of their sum.
  using Words = std::array<std::uint64_t, 70>;
  Words words() const;
  static LongSum of_words(const Words& words);

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& digits_& uncarried_& special_;
  }

 private:
  void add_scaled(std::uint64_t magnitude, unsigned exponent_field, bool negative);
  void carry();

  // Base 2^32, in units of the smallest subnormal. Spare bits take many terms between carries.
  std::array<std::int64_t, 68> digits_{};
  std::uint32_t uncarried_ = 0;
  std::array<std::uint64_t, 2> special_{};  // counts of +inf and -inf; a NaN counts as both
};

}  // namespace rankfold::detail
