#pragma once

#include <concepts>
#include <memory>

#include "rankfold/encoding/long_sum.h"

namespace rankfold {

// A sum of doubles with no rounding until value(), so the order of adding never shows.
//
// Two doubles hold it while its bits span no more than theirs, which is nearly always. What does
// not fit goes to a long sum on the heap.
class ExactSum {
 public:
  ExactSum() = default;
  // Implicit, so that a mapper can emit a number.
  ExactSum(double term) : high_(term) {}
  template <std::integral Integer>
  ExactSum(Integer term) : ExactSum(of_integer(+term)) {}
  ExactSum(const ExactSum& other) : high_(other.high_), low_(other.low_) {
    if (other.rest_) [[unlikely]]
      add_rest_of(other);
  }
  ExactSum(ExactSum&& other) = default;
  ExactSum& operator=(const ExactSum& other) { return *this = ExactSum(other); }
  ExactSum& operator=(ExactSum&& other) = default;

  void add(double term) {
#if !defined(__FAST_MATH__) && !defined(__ASSOCIATIVE_MATH__)  // they would make lost_in() zero
    const double high = high_ + term;
    const double carried = lost_in(high, high_, term);
    const double low = low_ + carried;
    if (lost_in(low, low_, carried) == 0) [[likely]] {  // an overflow or a NaN makes it NaN
      high_ = high;
      low_ = low;
      return;
    }
#endif
    add_slowly(term);
  }
  void add_product(double a, double b);  // exact unless the product under- or overflows
  ExactSum& operator+=(const ExactSum& other) {
    const double low = other.low_;
    const double high = other.high_;
    if (other.rest_) [[unlikely]]
      add_rest_of(other);
    add(high);
    if (low != 0) add(low);
    return *this;
  }
  friend ExactSum operator+(ExactSum a, const ExactSum& b) { return std::move(a += b); }

  double value() const;  // the nearest double, ties to even
  std::size_t heap_bytes() const { return rest_ ? sizeof *rest_ + 16 : 0; }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    bool has_rest = rest_ != nullptr;
    archive& high_& low_& has_rest;
    if constexpr (Archive::is_loading::value)
      rest_ = has_rest ? std::make_unique<detail::LongSum>() : nullptr;
    if (has_rest) archive&* rest_;
  }

 private:
  // Knuth's two-sum: exactly what rounding took from a + b.
  static double lost_in(double sum, double a, double b) {
    const double b_as_added = sum - a;
    return (a - (sum - b_as_added)) + (b - b_as_added);
  }
  template <class Integer>
  static ExactSum of_integer(Integer term) {
    const Integer low = term % 65536;
    ExactSum sum(static_cast<double>(term - low));
    sum.add(static_cast<double>(low));
    return sum;
  }
  detail::LongSum& rest();
  void add_slowly(double term);
  void add_rest_of(const ExactSum& other);

  double high_ = 0;
  double low_ = 0;
  std::unique_ptr<detail::LongSum> rest_;
};

}  // namespace rankfold
