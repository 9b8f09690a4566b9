#pragma once

#include <cstdint>
#include <span>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"

namespace rankfold::detail {

// Ascending sorts with vector instructions chosen at run time.
void vector_sort(std::span<std::uint32_t> numbers);
void vector_sort(std::span<std::uint64_t> numbers);
void vector_sort(std::span<Uint128> numbers);

}  // namespace rankfold::detail
