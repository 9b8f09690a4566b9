#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rankfold {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

// Reads sizes such as 256M, 1.5G or 4GiB. Units are powers of 1,024.
std::optional<std::uint64_t> parse_size(std::string_view text);

std::string show_size(std::uint64_t bytes);                          // 1.5 GiB
std::string show_count(std::uint64_t count);                         // 1,234
std::string show_count(std::uint64_t count, std::string_view noun);  // 1 rank, 2 ranks

}  // namespace rankfold
