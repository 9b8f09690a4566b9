#pragma once

// The commonest loops over a column's integers, with the widest vector instructions that the
// processor has. Each writes as many results as it is given values.

#include <cstdint>
#include <span>

namespace rankfold::detail {

// The outcomes of a comparison that make it true.
struct Outcomes {
  bool less;
  bool equal;
  bool greater;

  bool include(int order) const { return order < 0 ? less : (order == 0 ? equal : greater); }
};

// A truth is 0 or 1.
void test_range(std::span<const std::int64_t> values, std::int64_t least, std::int64_t greatest,
                std::int64_t* truths);
void test_order(std::span<const std::int64_t> left, const std::int64_t* right, Outcomes wanted,
                std::int64_t* truths);

// The places of those that are 0, or with `wanted` of the others. Returns how many there are.
std::size_t find_truths(std::span<const std::int64_t> truths, bool wanted, std::uint32_t* rows);

// Each is (value & mask) * unit.
void widen_integers(std::span<const std::int32_t> values, std::int64_t mask, std::int64_t unit,
                    std::int64_t* wide);

std::uint32_t greatest_index(std::span<const std::uint32_t> indices);

}  // namespace rankfold::detail
