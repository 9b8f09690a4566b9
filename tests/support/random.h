#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

// Seeded, so that every rank and every run draws the same case.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t bits() { return bits_(); }
  std::size_t below(std::size_t bound) { return bits_() % bound; }
  std::string text(std::size_t longest, std::string_view alphabet) {
    std::string result(below(longest + 1), ' ');
    for (char& c : result) c = alphabet[below(alphabet.size())];
    return result;
  }

 private:
  std::mt19937_64 bits_;
};
