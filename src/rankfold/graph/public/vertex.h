#pragma once

#include <concepts>
#include <cstdint>

namespace rankfold {

// A vertex's place in the byte order of all names.
using VertexId = std::uint64_t;

// What a vertex program exchanges: a double or a 64-bit integer.
template <class T>
concept VertexValue = std::same_as<T, double> || std::same_as<T, std::uint64_t>;

}  // namespace rankfold
