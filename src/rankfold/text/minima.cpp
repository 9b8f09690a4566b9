#include "rankfold/text/minima.h"

#include "rankfold/base/raw_bytes.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/text/minima.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Four vectors of minima stay in registers while the hashes go past.
void lower_all_minima(std::span<const std::uint64_t> hashes, const std::uint32_t* factors,
                      std::span<std::uint32_t> minima) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  const std::size_t lanes = hn::Lanes(tag);
  for (std::size_t k = 0; k < minima.size(); k += 4 * lanes) {
    std::uint32_t* const least = &minima[k];
    const auto factor0 = hn::LoadU(tag, factors + k);
    const auto factor1 = hn::LoadU(tag, factors + k + lanes);
    const auto factor2 = hn::LoadU(tag, factors + k + 2 * lanes);
    const auto factor3 = hn::LoadU(tag, factors + k + 3 * lanes);
    auto least0 = hn::LoadU(tag, least);
    auto least1 = hn::LoadU(tag, least + lanes);
    auto least2 = hn::LoadU(tag, least + 2 * lanes);
    auto least3 = hn::LoadU(tag, least + 3 * lanes);
    for (const std::uint64_t& hash : hashes) {
      const auto* const halves = reinterpret_cast<const char*>(&hash);
      const auto low = hn::Set(tag, load<std::uint32_t>(halves));
      const auto high = hn::Set(tag, load<std::uint32_t>(halves + 4));
      least0 = hn::Min(least0, hn::Add(hn::Mul(factor0, low), high));
      least1 = hn::Min(least1, hn::Add(hn::Mul(factor1, low), high));
      least2 = hn::Min(least2, hn::Add(hn::Mul(factor2, low), high));
      least3 = hn::Min(least3, hn::Add(hn::Mul(factor3, low), high));
    }
    hn::StoreU(least0, tag, least);
    hn::StoreU(least1, tag, least + lanes);
    hn::StoreU(least2, tag, least + 2 * lanes);
    hn::StoreU(least3, tag, least + 3 * lanes);
  }
}

std::size_t equal_bytes(std::span<const std::uint8_t> a, const std::uint8_t* b) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  std::size_t count = 0;
  for (std::size_t at = 0; at < a.size(); at += hn::Lanes(tag))
    count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, &a[at]), hn::LoadU(tag, b + at)));
  return count;
}

}  // namespace rankfold::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold::detail {

HWY_EXPORT(lower_all_minima);
HWY_EXPORT(equal_bytes);

void lower_minima(std::span<const std::uint64_t> hashes, const std::uint32_t* factors,
                  std::span<std::uint32_t> minima) {
  HWY_DYNAMIC_DISPATCH(lower_all_minima)(hashes, factors, minima);
}

std::size_t count_equal_bytes(std::span<const std::uint8_t> a, const std::uint8_t* b) {
  return HWY_DYNAMIC_DISPATCH(equal_bytes)(a, b);
}

}  // namespace rankfold::detail
#endif
