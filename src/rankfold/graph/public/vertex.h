#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace rankfold {

// A vertex's place in the byte order of all names.
using VertexId = std::uint64_t;

// What a vertex program exchanges: a double or a 64-bit integer.
template <class T>
concept VertexValue = std::same_as<T, double> || std::same_as<T, std::uint64_t>;

namespace detail {

// What can be copied as bytes. std::pair is not trivially copyable, but will do.
template <class T>
concept PlainState =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

}  // namespace detail

}  // namespace rankfold
