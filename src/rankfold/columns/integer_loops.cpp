// Highway compiles this file once for each instruction set, and the compiler vectorizes the plain
// loops.

#include "rankfold/columns/integer_loops.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/columns/integer_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void range_loop(std::span<const std::int64_t> values, std::int64_t least, std::int64_t greatest,
                std::int64_t* truths) {
  for (const std::int64_t value : values) *truths++ = (value >= least) & (value <= greatest);
}

void order_loop(std::span<const std::int64_t> left, const std::int64_t* right, Outcomes wanted,
                std::int64_t* truths) {
  const std::int64_t if_less = wanted.less ? 1 : 0;
  const std::int64_t if_equal = wanted.equal ? 1 : 0;
  const std::int64_t if_greater = wanted.greater ? 1 : 0;
  for (std::size_t i = 0; i < left.size(); ++i)
    truths[i] = left[i] < right[i] ? if_less : (left[i] == right[i] ? if_equal : if_greater);
}

std::size_t truth_loop(std::span<const std::int64_t> truths, bool wanted, std::uint32_t* rows) {
  const hn::ScalableTag<std::uint64_t> wide;
  const hn::Rebind<std::uint32_t, decltype(wide)> narrow;
  const auto* const bits = reinterpret_cast<const std::uint64_t*>(truths.data());
  const std::size_t lanes = hn::Lanes(wide);
  std::size_t count = 0;
  std::size_t row = 0;
  for (auto places = hn::Iota(wide, 0); row + lanes <= truths.size(); row += lanes) {
    const auto is_zero = hn::Eq(hn::LoadU(wide, bits + row), hn::Zero(wide));
    const auto chosen = wanted ? hn::Not(is_zero) : is_zero;
    hn::StoreU(hn::TruncateTo(narrow, hn::Compress(places, chosen)), narrow, rows + count);
    count += hn::CountTrue(wide, chosen);
    places = hn::Add(places, hn::Set(wide, lanes));
  }
  for (; row < truths.size(); ++row) {
    if ((truths[row] != 0) == wanted) rows[count++] = static_cast<std::uint32_t>(row);
  }
  return count;
}

void widening_loop(std::span<const std::int32_t> values, std::int64_t mask, std::int64_t unit,
                   std::int64_t* wide) {
  for (const std::int64_t value : values) *wide++ = (value & mask) * unit;
}

std::uint32_t greatest_loop(std::span<const std::uint32_t> indices) {
  std::uint32_t greatest = 0;
  for (const std::uint32_t index : indices) greatest = std::max(greatest, index);
  return greatest;
}

}  // namespace rankfold::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold::detail {

HWY_EXPORT(range_loop);
HWY_EXPORT(order_loop);
HWY_EXPORT(truth_loop);
HWY_EXPORT(widening_loop);
HWY_EXPORT(greatest_loop);

void test_range(std::span<const std::int64_t> values, std::int64_t least, std::int64_t greatest,
                std::int64_t* truths) {
  HWY_DYNAMIC_DISPATCH(range_loop)(values, least, greatest, truths);
}

void test_order(std::span<const std::int64_t> left, const std::int64_t* right, Outcomes wanted,
                std::int64_t* truths) {
  HWY_DYNAMIC_DISPATCH(order_loop)(left, right, wanted, truths);
}

std::size_t find_truths(std::span<const std::int64_t> truths, bool wanted, std::uint32_t* rows) {
  return HWY_DYNAMIC_DISPATCH(truth_loop)(truths, wanted, rows);
}

void widen_integers(std::span<const std::int32_t> values, std::int64_t mask, std::int64_t unit,
                    std::int64_t* wide) {
  HWY_DYNAMIC_DISPATCH(widening_loop)(values, mask, unit, wide);
}

std::uint32_t greatest_index(std::span<const std::uint32_t> indices) {
  return HWY_DYNAMIC_DISPATCH(greatest_loop)(indices);
}

}  // namespace rankfold::detail
#endif
