#include "table/dot/product_sum.h"

#include <fmt/format.h>

#include <cmath>

namespace jobs {
namespace {

constexpr double longest_integer = 1e30;

}  // namespace

// An integer of 30 digits is exactly the sum of its key's two parts.
void ProductSum::add(const Number& a, const Number& b) {
  fractional_ |= (!a.whole && !a.too_long) || (!b.whole && !b.too_long);
  too_long_ |= a.too_long || b.too_long;
  sum_.add_product(a.real, b.real);
  if (std::max(std::abs(a.real), std::abs(b.real)) < 0x1p53) return;
  const auto a_rest = static_cast<double>(a.key().second);
  const auto b_rest = static_cast<double>(b.key().second);
  sum_.add_product(a.real, b_rest);
  sum_.add_product(a_rest, b.real);
  sum_.add_product(a_rest, b_rest);
}

std::vector<Number> ProductSum::parts() const {
  std::vector<Number> parts;
  ExactSum rest = sum_;
  for (double part = rest.value(); parts.empty() || part != 0; part = rest.value()) {
    Number& number = parts.emplace_back(Number{
        part, std::nullopt, !fractional_ && (too_long_ || std::abs(part) >= longest_integer)});
    if (!fractional_ && !number.too_long) number.whole = static_cast<Int128>(part);
    if (std::abs(part) < 0x1p53 && !fractional_) break;
    if (!std::isfinite(part)) break;
    rest.add(-part);
  }
  return parts;
}

ProductSum ProductSum::operator+(ProductSum other) const {
  other.sum_ += sum_;
  other.fractional_ |= fractional_;
  other.too_long_ |= too_long_;
  return other;
}

std::string ProductSum::text() const {
  const std::vector<Number> parts = this->parts();
  if (!std::isfinite(parts[0].real))
    throw Error("overflow: the sum is beyond the range of a double");
  if (fractional_) return fmt::format("{}", parts[0].real);
  if (parts[0].too_long) throw Error("overflow: an integer or the sum has more than 30 digits");
  Int128 sum = 0;
  for (const Number& part : parts) sum += *part.whole;
  return fmt::format("{}", sum);
}

}  // namespace jobs
