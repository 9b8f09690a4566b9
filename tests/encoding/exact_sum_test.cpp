#include "rankfold/encoding/public/exact_sum.h"

#include <cmath>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "support/catch.h"
#include "support/random.h"

using namespace rankfold;
using namespace rankfold::detail;

namespace {

double sum_of(const std::vector<double>& terms) {
  LongSum at_once;
  at_once.add(terms);
  ExactSum one_by_one;
  for (const double term : terms) one_by_one += term;
  CHECK((at_once.value() == one_by_one.value() || std::isnan(at_once.value())));
  return at_once.value();
}

}  // namespace

TEST_CASE("an exact sum rounds once") {
  CHECK(sum_of({1e16, 1, -1e16}) == 1);
  CHECK(sum_of({1e308, 1e308, -1e308, -5e-324}) == 1e308);
  CHECK(sum_of({5e-324, 5e-324}) == 1e-323);
  CHECK(sum_of({0x1p53, 1}) == 0x1p53);
  CHECK(sum_of({0x1p53, 1, 1e-300}) == 0x1p53 + 2);
  CHECK(sum_of({-0x1p53, -3}) == -0x1p53 - 4);
  CHECK(sum_of({1e308, 1e308}) == INFINITY);
  CHECK(std::isnan(sum_of({INFINITY, -INFINITY})));
  ExactSum product(-1);
  product.add_product(1 + 0x1p-40, 1 - 0x1p-40);
  CHECK(product.value() == -0x1p-80);
}

TEST_CASE("an exact sum agrees with 128-bit integers") {
  Random random(2);
  for (int round = 0; round < 50; ++round) {
    std::vector<double> terms;
    Int128 total = 0;
    for (std::size_t left = random.below(20000); left > 0; --left) {
      const std::int64_t digits = static_cast<std::int64_t>(random.bits()) >> 11;
      const Int128 term = digits * (Int128{1} << random.below(round % 2 == 0 ? 1 : 50));
      total += term;
      terms.push_back(std::ldexp(static_cast<double>(term), -70));
    }
    CHECK(sum_of(terms) == std::ldexp(static_cast<double>(total), -70));
  }
}
