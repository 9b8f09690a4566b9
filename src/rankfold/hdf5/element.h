#pragma once

#include <concepts>
#include <cstdint>

namespace rankfold::detail {

enum class Element { u8, u32, u64, i32, i64, f32, f64 };

template <class T>
constexpr Element element_of() {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 8 || sizeof(T) == 4 ||
                                            std::same_as<T, char> || std::same_as<T, std::uint8_t>),
                "an HDF5 array holds bytes, or numbers of 32 or 64 bits");
  if constexpr (sizeof(T) == 1) return Element::u8;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Element::f32 : Element::f64;
  if constexpr (std::is_signed_v<T>) return sizeof(T) == 4 ? Element::i32 : Element::i64;
  return sizeof(T) == 4 ? Element::u32 : Element::u64;
}

constexpr std::size_t bytes_in(Element element) {
  if (element == Element::u8) return 1;
  return element == Element::u32 || element == Element::i32 || element == Element::f32 ? 4 : 8;
}

}  // namespace rankfold::detail
