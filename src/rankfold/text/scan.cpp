// Vectorized byte scanning, as in simdjson: compare 64 bytes at once into a bit mask, and then turn
// the set bits into positions.

#include "rankfold/text/scan.h"

#include <algorithm>
#include <cstring>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/text/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<std::uint8_t, 64>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Vector all(char byte) { return hn::Set(Tag(), static_cast<std::uint8_t>(byte)); }

HWY_INLINE auto is_between(Vector bytes, char first, char last) {
  return hn::Eq(hn::SaturatedSub(hn::Sub(bytes, all(first)), all(static_cast<char>(last - first))),
                all(0));
}

struct IsSpace {
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Or(is_between(bytes, '\t', '\r'), hn::Eq(bytes, all(' ')));
  }
};

struct IsByte {
  char byte;
  HWY_INLINE auto operator()(Vector bytes) const { return hn::Eq(bytes, all(byte)); }
};

// Setting the bit of letter case also makes a few other bytes alike.
struct IsByteInAnyCase {
  char byte;
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Eq(hn::Or(bytes, all(0x20)), all(static_cast<char>(byte | 0x20)));
  }
};

struct IsBeyondAscii {
  HWY_INLINE auto operator()(Vector bytes) const { return is_between(bytes, '\x80', '\xff'); }
};

struct IsControl {
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::AndNot(IsSpace{}(bytes), hn::Eq(hn::SaturatedSub(bytes, all(0x1f)), all(0)));
  }
};

struct IsInSet {
  ByteSet set;
  HWY_INLINE auto operator()(Vector bytes) const {
    return hn::Or(hn::Or(IsByte{set[0]}(bytes), IsByte{set[1]}(bytes)),
                  hn::Or(IsByte{set[2]}(bytes), IsByte{set[3]}(bytes)));
  }
};

template <class Test>
HWY_INLINE std::uint64_t test_64(const char* bytes, Test test) {
  std::uint64_t mask = 0;
  for (std::size_t i = 0; i < 64; i += hn::Lanes(Tag())) {
    const Vector loaded = hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(bytes + i));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(Tag(), test(loaded), reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << i;
  }
  return mask;
}

// The bits of the 64 positions from `at` that lie inside the text.
HWY_INLINE std::uint64_t inside(std::string_view text, std::size_t at) {
  return text.size() - at >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << (text.size() - at)) - 1;
}

template <class Test>
HWY_INLINE std::uint64_t mask_at(std::string_view text, std::size_t at, Test test) {
  if (HWY_LIKELY(text.size() - at >= 64)) return test_64(text.data() + at, test);
  std::array<char, 64> tail{};
  std::memcpy(tail.data(), text.data() + at, text.size() - at);
  return test_64(tail.data(), test) & inside(text, at);
}

// For each byte, the places of its set bits.
constexpr auto places_of_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> all{};
  for (std::size_t bits = 0; bits < all.size(); ++bits) {
    for (std::uint8_t place = 0, count = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) all[bits][count++] = place;
    }
  }
  return all;
}();

// Writes several at a time, perhaps too many: that costs less than a branch for each bit.
HWY_INLINE std::uint32_t* write_positions(std::uint64_t mask, std::size_t at, std::uint32_t* out) {
  std::uint32_t* const end = out + hwy::PopCount(mask);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // One instruction packs the places of all set bits.
  if (end <= out + 32) {
    const hn::Full512<std::uint32_t> wide;
    const Vector places = hn::Compress(
        hn::Iota(Tag(), 0), hn::LoadMaskBits(Tag(), reinterpret_cast<const std::uint8_t*>(&mask)));
    const auto start = hn::Set(wide, static_cast<std::uint32_t>(at));
    hn::StoreU(hn::Add(start, hn::PromoteTo(wide, hn::LowerHalf(hn::LowerHalf(places)))), wide,
               out);
    hn::StoreU(hn::Add(start, hn::PromoteTo(wide, hn::UpperHalf(hn::Full128<std::uint8_t>(),
                                                                hn::LowerHalf(places)))),
               wide, out + 16);
    return end;
  }
#else
  constexpr std::size_t few = 6;
  if (end <= out + few) {
    for (std::size_t i = 0; i < few; ++i, mask &= mask - 1) {
      volatile std::uint32_t& slot = out[i];  // scalar stores beat building a vector
      slot = static_cast<std::uint32_t>(
          at + hwy::Num0BitsBelowLS1Bit_Nonzero64(mask | std::uint64_t{1} << 63));
    }
    return end;
  }
#endif
  const hn::CappedTag<std::uint32_t, 8> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  auto base = hn::Set(wide, static_cast<std::uint32_t>(at));
#pragma GCC unroll 8
  for (int byte = 0; byte < 8; ++byte, mask >>= 8) {
    for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(wide)) {
      const auto places = hn::LoadU(narrow, &places_of_bits[mask & 0xff][lane]);
      hn::StoreU(hn::Add(base, hn::PromoteTo(wide, places)), wide, out + lane);
    }
    out += hwy::PopCount(mask & 0xff);
    base = hn::Add(base, hn::Set(wide, 8));
  }
  return end;
}

}  // namespace

std::size_t word_edges(std::string_view text, bool inside_word, std::uint32_t* positions) {
  std::uint32_t* out = positions;
  std::uint64_t space_before = inside_word ? 0 : 1;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const std::uint64_t spaces = mask_at(text, at, IsSpace{});
    out = write_positions((spaces ^ (spaces << 1 | space_before)) & inside(text, at), at, out);
    space_before = spaces >> 63;
  }
  return static_cast<std::size_t>(out - positions);
}

std::size_t bytes_in_set(std::string_view text, ByteSet wanted, std::uint32_t* positions) {
  std::uint32_t* out = positions;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    out = write_positions(mask_at(text, at, IsInSet{wanted}), at, out);
  }
  return static_cast<std::size_t>(out - positions);
}

// The method is simdjson's: a prefix sum of the quotes, modulo 2, tells what lies within them.
CellEnds cell_ends(std::string_view text, char separator, bool quoting, std::uint32_t* positions) {
  CellEnds ends;
  std::uint32_t* out = positions;
  std::uint64_t quoted_before = 0;  // all bits or none
  std::uint64_t end_before = 1;
  std::uint64_t closing_before = 0;
  std::uint64_t return_before = 0;
  std::uint64_t doubled = 0;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const std::uint64_t quotes = quoting ? mask_at(text, at, IsByte{'"'}) : 0;
    std::uint64_t quoted = quotes;
    for (unsigned shift = 1; shift < 64; shift *= 2) quoted ^= quoted << shift;
    quoted ^= quoted_before;
    const std::uint64_t feeds = mask_at(text, at, IsByte{'\n'}) & ~quoted;
    const std::uint64_t returns = mask_at(text, at, IsByte{'\r'}) & ~quoted;
    const std::uint64_t found = (mask_at(text, at, IsByte{separator}) & ~quoted) | feeds;

    const std::uint64_t closing = quotes & ~quoted;
    const std::uint64_t after_closing = closing << 1 | closing_before;
    const std::uint64_t irregular = (quotes & quoted & ~(found << 1 | end_before | after_closing)) |
                                    (after_closing & ~(found | returns | quotes)) |
                                    ((returns << 1 | return_before) & ~feeds);
    if ((irregular & inside(text, at)) != 0) break;
    out = write_positions(found, at, out);
    ends.line_ends += hwy::PopCount(feeds);
    doubled |= after_closing & quotes;
    quoted_before = 0 - (quoted >> 63);
    end_before = found >> 63;
    closing_before = closing >> 63;
    return_before = returns >> 63;
  }
  ends.count = static_cast<std::size_t>(out - positions);
  ends.has_doubled_quotes = doubled != 0;
  return ends;
}

std::uint64_t line_ends(std::string_view text) {
  std::uint64_t count = 0;
  std::uint64_t return_before = 0;
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const std::uint64_t returns = mask_at(text, at, IsByte{'\r'});
    const std::uint64_t feeds = mask_at(text, at, IsByte{'\n'});
    count += hwy::PopCount(returns | (feeds & ~(returns << 1 | return_before)));
    return_before = returns >> 63;
  }
  return count;
}

std::size_t before_control(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const std::uint64_t found = mask_at(text, at, IsControl{});
    if (found != 0) return at + hwy::Num0BitsBelowLS1Bit_Nonzero64(found);
  }
  return text.size();
}

// Only where the first and the last byte both fit are the others compared.
std::size_t before_match(std::string_view text, std::string_view wanted) {
  if (text.size() < wanted.size()) return text.size();
  const std::string_view lasts = text.substr(wanted.size() - 1);
  for (std::size_t at = 0; at < lasts.size(); at += 64) {
    std::uint64_t fits =
        mask_at(text, at, IsByte{wanted.front()}) & mask_at(lasts, at, IsByte{wanted.back()});
    for (; fits != 0; fits &= fits - 1) {
      const std::size_t start = at + hwy::Num0BitsBelowLS1Bit_Nonzero64(fits);
      if (std::memcmp(text.data() + start, wanted.data(), wanted.size()) == 0) return start;
    }
  }
  return text.size();
}

std::size_t before_any_match(std::string_view text, std::span<const std::string> wanted) {
  const auto is_alike = [](char a, char b) { return (a | 0x20) == (b | 0x20); };
  for (std::size_t at = 0; at < text.size(); at += 64) {
    std::size_t first = 64;
    for (const std::string& one : wanted) {
      if (text.size() - at < one.size()) continue;
      std::uint64_t fits =
          mask_at(text, at, IsByteInAnyCase{one.front()}) &
          mask_at(text, at + one.size() / 2, IsByteInAnyCase{one[one.size() / 2]}) &
          mask_at(text, at + one.size() - 1, IsByteInAnyCase{one.back()});
      for (; fits != 0; fits &= fits - 1) {
        const std::size_t place = hwy::Num0BitsBelowLS1Bit_Nonzero64(fits);
        if (!std::equal(one.begin(), one.end(), text.data() + at + place, is_alike)) continue;
        first = std::min(first, place);
        break;
      }
    }
    if (first < 64) return at + first;
  }
  return text.size();
}

std::size_t ascii_words(std::string_view text, bool keeps_symbols, char* to) {
  const auto symbols_count = hn::Eq(all(keeps_symbols ? 1 : 0), all(1));
  std::array<char, 64> tail{};
  for (std::size_t at = 0; at < text.size(); at += 64) {
    const char* from = text.data() + at;
    if (text.size() - at < 64)
      from = static_cast<char*>(std::memcpy(tail.data(), from, text.size() - at));
    for (std::size_t i = 0; i < 64; i += hn::Lanes(Tag())) {
      const Vector bytes = hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(from + i));
      const Vector lower = hn::Or(bytes, all(0x20));
      const auto is_symbol =
          hn::Or(hn::Or(is_between(bytes, '#', '&'), is_between(bytes, '<', '>')),
                 hn::Eq(bytes, all('+')));
      const auto is_kept = hn::Or(hn::Or(is_between(lower, 'a', 'z'), is_between(bytes, '0', '9')),
                                  hn::And(is_symbol, symbols_count));
      const Vector gap = hn::IfThenElse(IsSpace{}(bytes), all(' '), all('\t'));
      hn::StoreU(hn::IfThenElse(is_kept, lower, gap), Tag(),
                 reinterpret_cast<std::uint8_t*>(to + at + i));
    }
    if (const std::uint64_t others = test_64(from, IsBeyondAscii{}); others != 0)
      return at + hwy::Num0BitsBelowLS1Bit_Nonzero64(others);
  }
  return text.size();
}

}  // namespace rankfold::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold::detail {

HWY_EXPORT(word_edges);
HWY_EXPORT(bytes_in_set);
HWY_EXPORT(cell_ends);
HWY_EXPORT(line_ends);
HWY_EXPORT(before_match);
HWY_EXPORT(before_control);
HWY_EXPORT(before_any_match);
HWY_EXPORT(ascii_words);

std::size_t find_word_edges(std::string_view text, bool inside_word, std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(word_edges)(text, inside_word, positions);
}

std::size_t find_bytes(std::string_view text, ByteSet wanted, std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(bytes_in_set)(text, wanted, positions);
}

CellEnds find_cell_ends(std::string_view text, char separator, bool quoting,
                        std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(cell_ends)(text, separator, quoting, positions);
}

std::uint64_t count_line_ends(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(line_ends)(text);
}

std::size_t printable_prefix(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(before_control)(text);
}

std::size_t before_text(std::string_view text, std::string_view wanted) {
  return HWY_DYNAMIC_DISPATCH(before_match)(text, wanted);
}

std::size_t before_any_of(std::string_view text, std::span<const std::string> wanted) {
  return HWY_DYNAMIC_DISPATCH(before_any_match)(text, wanted);
}

std::size_t copy_ascii_words(std::string_view text, bool keeps_symbols, char* to) {
  return HWY_DYNAMIC_DISPATCH(ascii_words)(text, keeps_symbols, to);
}

}  // namespace rankfold::detail
#endif
