#pragma once

#include <memory>
#include <optional>

#include "rankfold/base/public/bytes.h"
#include "rankfold/columns/decimal.h"

namespace rankfold::detail {

// An exact sum of decimals, in 128 bits at the scale of its finest term. What does not fit there
// goes to an integer of any length on the heap.
class DecimalSum {
 public:
  static constexpr std::size_t most_heap_bytes = 700;  // for the squares of any doubles

  // Those that add return whether it has only now taken to the heap.
  [[gnu::always_inline]] bool add(const Decimal& term) {
    const auto finer_by = static_cast<std::uint32_t>(scale_ - term.scale);
    const auto digits = static_cast<std::int64_t>(term.digits);
    Int128 sum = 0;
    if (finer_by >= powers_of_ten.size() || digits != term.digits ||
        __builtin_add_overflow(
            units_, finer_by == 0 ? Int128{digits} : Int128{digits} * powers_of_ten[finer_by],
            &sum)) [[unlikely]]
      return add_slowly(term);
    units_ = sum;
    return false;
  }
  [[gnu::always_inline]] bool add_product(const Decimal& a, const Decimal& b) {
    return a.is_short() && b.is_short() && a.is_finite() && b.is_finite()
               ? add({Int128{static_cast<std::int64_t>(a.digits)} *
                          static_cast<std::int64_t>(b.digits),
                      a.scale + b.scale})
               : add_long_product(a, b);
  }
  void add(const DecimalSum& other) {
    add({other.units_, other.scale_});
    not_finite_ |= other.not_finite_;
    if (other.rest_) add_long(*other.rest_);
  }

  void encode(Bytes& out) const;
  bool add_encoded(const char*& at);

  std::optional<Decimal> exactly() const;  // nothing if it has more than 38 digits
  Decimal exact_or_nearest() const;        // throws an Error for an integer with more
  bool is_whole() const;
  double divided_by(std::uint64_t count) const;  // the nearest double
  // Of a sample of at least two, whose squares add up to `squares`.
  double standard_deviation(const DecimalSum& squares, std::uint64_t count) const;
  double variance(const DecimalSum& squares, std::uint64_t count) const;
  // Each side is its sum and that of its squares.
  using Moments = std::array<const DecimalSum*, 2>;
  static double correlation(Moments x, Moments y, const DecimalSum& products, std::uint64_t count);

  std::uint32_t terms = 0;  // for its user to count

 private:
  struct Long;
  struct DeleteLong {
    void operator()(Long* number) const;
  };

  // Or the flattened loops that call them would hold all of Boost.Multiprecision.
  [[gnu::noinline]] bool add_slowly(Decimal term);
  [[gnu::noinline]] bool add_long_product(const Decimal& a, const Decimal& b);
  bool add_long(const Long& term);
  Long total() const;
  // `count` times the sum of the products of two series, less the product of their sums.
  Long spread(const DecimalSum& x, const DecimalSum& y, std::uint64_t count) const;

  enum NotFinite : std::uint8_t { plus_infinity = 1, minus_infinity = 2, not_a_number = 3 };

  std::int16_t scale_ = 0;
  std::uint8_t not_finite_ = 0;
  std::unique_ptr<Long, DeleteLong> rest_;
  Int128 units_ = 0;
};

}  // namespace rankfold::detail
