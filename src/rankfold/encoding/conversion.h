#pragma once

// What a job may emit as a key or a value of another type.

#include <limits>

#include "rankfold/base/public/integers.h"
#include "rankfold/encoding/field_visitor.h"
#include "rankfold/encoding/public/storable.h"

namespace rankfold::detail {

template <class T>
concept Integer = std::is_integral_v<T> || std::same_as<T, Int128> || std::same_as<T, Uint128>;

template <class T>
concept Iterable = requires(const T& all) {
  *std::begin(all);
};

// Whether a `Given` can become a T without losing a fraction, or meaning something else.
template <class T, class Given>
constexpr bool converts() {
  if constexpr (std::same_as<T, Given>) {
    return true;
  } else if constexpr (std::is_arithmetic_v<T>) {
    const bool is_number = Integer<Given> || std::is_enum_v<Given> || std::is_class_v<Given> ||
                           (std::is_floating_point_v<Given> && std::is_floating_point_v<T>);
    return is_number && std::is_convertible_v<Given, T>;
  } else if constexpr (Text<T>) {
    return std::is_convertible_v<const Given&, std::string_view> && !std::is_null_pointer_v<Given>;
  } else if constexpr (TupleLike<T> && TupleLike<Given>) {
    if constexpr (std::tuple_size_v<T> != std::tuple_size_v<Given>) {
      return false;
    } else {
      return []<std::size_t... I>(std::index_sequence<I...>) {
        return (converts<std::tuple_element_t<I, T>,
                         std::remove_cvref_t<std::tuple_element_t<I, Given>>>() &&
                ...);
      }
      (std::make_index_sequence<std::tuple_size_v<T>>{});
    }
  } else if constexpr (is_instance<T, std::optional> && is_instance<Given, std::optional>) {
    return converts<typename T::value_type, typename Given::value_type>();
  } else if constexpr (is_instance<T, std::optional>) {
    return std::same_as<Given, std::nullopt_t> || converts<typename T::value_type, Given>();
  } else if constexpr (is_instance<T, Descending> && is_instance<Given, Descending>) {
    return converts<decltype(T::value), decltype(Given::value)>();
  } else if constexpr (is_instance<T, Descending>) {
    return converts<decltype(T::value), Given>();
  } else if constexpr (Container<T> && Iterable<Given>) {
    return converts<typename ElementOf<T>::Type,
                    std::iter_value_t<decltype(std::begin(std::declval<const Given&>()))>>();
  } else if constexpr (Container<T> || TupleLike<T>) {
    return !Integer<Given> && std::is_convertible_v<Given, T> && !std::is_floating_point_v<Given>;
  } else if constexpr (std::is_floating_point_v<Given>) {
    return requires(float fraction) { T{fraction}; };  // braces refuse to cut it off
  } else {
    return std::constructible_from<T, Given>;
  }
}

[[noreturn]] void refuse_number(bool negative, Uint128 magnitude, const char* kind,
                                std::size_t bytes);

// Costs nothing where the types, or a constant, show that it fits.
template <class T, Integer Given>
[[gnu::always_inline]] inline T exactly(Given given) {
  constexpr bool is_signed = !std::same_as<Given, bool> && static_cast<Given>(-1) < Given{};
  const auto kept = static_cast<T>(given);
  bool negative = false;
  if constexpr (is_signed) negative = given < 0;
  bool fits = true;
  if constexpr (std::is_integral_v<T>) {
    fits = static_cast<Given>(kept) == given && std::cmp_less(+kept, 0) == negative;
  } else if constexpr (8 * sizeof(Given) > std::numeric_limits<T>::digits) {
    fits = static_cast<long double>(kept) == static_cast<long double>(given);
  }
  if (fits) [[likely]]
    return kept;
  const auto bits = static_cast<Uint128>(given);
  refuse_number(negative, negative ? -bits : bits,
                std::is_floating_point_v<T> ? "a floating-point number"
                : std::same_as<T, bool>     ? "a bool"
                : std::is_signed_v<T>       ? "a signed integer"
                                            : "an unsigned integer",
                sizeof(T));
}

// For types that converts() allows. Throws an Error for an integer that does not fit.
template <class T, class Given>
[[gnu::always_inline]] inline T converted(Given&& given) {
  using Plain = std::remove_cvref_t<Given>;
  if constexpr (std::same_as<T, Plain>) {
    return std::forward<Given>(given);
  } else if constexpr (std::is_arithmetic_v<T> && Integer<Plain>) {
    return exactly<T>(given);
  } else if constexpr (std::is_arithmetic_v<T> && std::is_enum_v<Plain>) {
    return exactly<T>(static_cast<std::underlying_type_t<Plain>>(given));
  } else if constexpr (TupleLike<T> && TupleLike<Plain>) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return T{converted<std::tuple_element_t<I, T>>(std::get<I>(std::forward<Given>(given)))...};
    }
    (std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (is_instance<T, std::optional> && is_instance<Plain, std::optional>) {
    return given ? T(converted<typename T::value_type>(*given)) : T();
  } else if constexpr (is_instance<T, std::optional> && !std::same_as<Plain, std::nullopt_t>) {
    return T(converted<typename T::value_type>(std::forward<Given>(given)));
  } else if constexpr (is_instance<T, Descending> && is_instance<Plain, Descending>) {
    return {converted<decltype(T::value)>(given.value)};
  } else if constexpr (is_instance<T, Descending>) {
    return {converted<decltype(T::value)>(std::forward<Given>(given))};
  } else if constexpr (Container<T> && Iterable<Plain>) {
    T all;
    if constexpr (requires { all.reserve(given.size()); }) all.reserve(given.size());
    for (const auto& element : given)
      all.insert(all.end(), converted<typename ElementOf<T>::Type>(element));
    return all;
  } else {
    return static_cast<T>(std::forward<Given>(given));
  }
}

}  // namespace rankfold::detail
