#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "rankfold/base/public/error.h"

namespace rankfold {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) {
    throw Error("a count of " + std::to_string(value) +
                " is too much for one rank; use more ranks");
  }
  return static_cast<To>(value);
}

// The number that is the whole of `text`, in the C locale's spelling.
template <class T>
std::optional<T> parse_exactly(std::string_view text) {
  T value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

// Reads sizes such as 256M, 1.5G or 4GiB. Units are powers of 1,024.
std::optional<std::uint64_t> parse_size(std::string_view text);

std::string show_size(std::uint64_t bytes);                          // 1.5 GiB
std::string show_count(std::uint64_t count);                         // 1,234
std::string show_count(std::uint64_t count, std::string_view noun);  // 1 rank, 2 ranks

}  // namespace rankfold
