#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace rankfold {

class Comm;

// A sum of doubles with no rounding until value(), so the order of adding never shows.
class ExactSum {
 public:
  ExactSum() = default;
  ExactSum(double term) { add(term); }  // implicit, so that a mapper can emit a double

  void add(double term);
  void add(std::span<const double> terms);  // several times faster than one by one
  void add_product(double a, double b);     // exact unless the product under- or overflows
  ExactSum& operator+=(const ExactSum& other);
  friend ExactSum operator+(ExactSum a, const ExactSum& b) { return a += b; }

  double value() const;               // the nearest double, ties to even
  ExactSum across(Comm& comm) const;  // collective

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

}  // namespace rankfold
