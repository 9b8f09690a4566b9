#include "rankfold/base/public/sizes.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "rankfold/base/public/strings.h"

namespace rankfold {

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_exactly<double>(text.substr(0, digits));
  std::string unit = ascii_lower(trim(text.substr(digits)));
  int shift = 0;
  if (const auto power = std::string_view("kmgt").find(unit[0]); power != std::string_view::npos) {
    shift = 10 * static_cast<int>(power + 1);
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  if (!number || !(unit.empty() || unit == "b")) return std::nullopt;
  const double bytes = std::ldexp(*number, shift);
  if (bytes > 0x1p60) return std::nullopt;
  return static_cast<std::uint64_t>(bytes);
}

std::string show_size(std::uint64_t bytes) {
  if (bytes < kib) return show_count(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / kib;
  std::size_t unit = 0;
  for (; value >= kib; ++unit) value /= kib;
  return fmt::format("{:.{}f} {}", value, value < 10 ? 1 : 0, units.at(unit));
}

std::string show_count(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string show_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", show_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace rankfold
