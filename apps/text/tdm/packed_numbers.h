#pragma once

#include <cstring>
#include <span>
#include <string>

#include "jobs.h"

namespace jobs {

// Numbers, each in as many bytes as the largest needs, so that reading one takes no branch.
class PackedNumbers {
 public:
  // Returns the bits that are set in any.
  std::uint64_t assign(std::span<const std::uint64_t> numbers) {
    std::uint64_t bits = 1;
    for (const std::uint64_t number : numbers) bits |= number;
    const std::size_t width = (static_cast<std::size_t>(std::bit_width(bits)) + 7) / 8;
    width_ = width;
    bytes_.resize(numbers.size() * width + padding);
    for (char* to = bytes_.data(); const std::uint64_t number : numbers) {
      std::memcpy(to, &number, sizeof number);
      to += width;
    }
    return bits;
  }

  std::size_t size() const { return (bytes_.size() - padding) / width_; }
  std::uint64_t operator[](std::size_t index) const {
    std::uint64_t eight = 0;
    std::memcpy(&eight, bytes_.data() + index * width_, sizeof eight);
    return eight & UINT64_MAX >> (64 - 8 * width_);
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive& width_& bytes_;
  }

 private:
  static constexpr std::size_t padding = 7;  // the last number is read as eight bytes too

  std::size_t width_ = 1;
  std::string bytes_ = std::string(padding, '\0');
};

}  // namespace jobs
