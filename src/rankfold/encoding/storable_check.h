#pragma once

#include "rankfold/base/public/integers.h"
#include "rankfold/encoding/field_visitor.h"

namespace rankfold::detail {

// Never runs. Instantiating it walks every field of a type, and refuses those that cannot be
// stored.
class StorableCheck : public FieldVisitor<StorableCheck, true> {
 public:
  template <class T>
  void visit(const T& value) {
    constexpr bool borrows =
        std::same_as<T, std::string_view> || is_span<T> || std::is_pointer_v<T>;
    constexpr bool is_hashed = requires { typename T::hasher; };
    constexpr bool is_wide =
        std::same_as<T, Int128> || std::same_as<T, Uint128> || std::same_as<T, long double>;
    static_assert(!borrows,
                  "a key or value must own its data; use std::string or std::vector, not a view or "
                  "a pointer");
    static_assert(
        !is_hashed,
        "the order of an unordered container would reach the output; use std::map or std::set");
    static_assert(!is_wide, "a number in a key or value has at most 64 bits");
    if constexpr (is_instance<T, std::optional>) {
      visit(*value);
    } else if constexpr (Container<T>) {
      for (const typename T::value_type& element : value) visit(element);
    } else if constexpr (std::is_class_v<T> && !Text<T> && !borrows && !std::same_as<T, Bytes>) {
      visit_members(value);
    }
  }
};

template <class... Types>
void require_storable() {
  static_assert((std::default_initializable<Types> && ...),
                "a key or value needs a default constructor");
  (static_cast<void>(&StorableCheck::visit<Types>), ...);
}

}  // namespace rankfold::detail
