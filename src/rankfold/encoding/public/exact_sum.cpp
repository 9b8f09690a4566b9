#include "rankfold/encoding/public/exact_sum.h"

#include <cmath>

namespace rankfold {

using namespace detail;

LongSum& ExactSum::rest() {
  if (!rest_) rest_ = std::make_unique<LongSum>();
  return *rest_;
}

void ExactSum::add_slowly(double term) {
  for (const double part : {high_, low_, term}) rest().add(part);
  high_ = low_ = 0;
}

void ExactSum::add_rest_of(const ExactSum& other) { rest() += *other.rest_; }

void ExactSum::add_product(double a, double b) {
  const double rounded = a * b;
  add(rounded);
  if (std::isfinite(rounded)) add(std::fma(a, b, -rounded));
}

double ExactSum::value() const {
  if (!rest_ && !std::isnan(high_)) return high_ + low_;
  LongSum sum = rest_ ? *rest_ : LongSum();
  sum.add(high_);
  sum.add(low_);
  return sum.value();
}

}  // namespace rankfold
