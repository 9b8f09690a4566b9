#pragma once

#include "rankfold/base/public/bytes.h"
#include "rankfold/encoding/field_visitor.h"
#include "rankfold/encoding/public/exact_sum.h"

namespace rankfold::detail {

// Writes a value's numbers as they are in memory and its strings as they are, with nothing between.
class BinaryWriter : public FieldVisitor<BinaryWriter, true> {
 public:
  explicit BinaryWriter(Bytes& out) : out_(out) {}

  template <class T>
  void visit(const T& value) {
    static_assert(!is_instance<T, std::optional>,
                  "binary output cannot say that a value is missing");
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      out_.append_fixed(value);
    } else if constexpr (std::same_as<T, ExactSum>) {
      out_.append_fixed(value.value());
    } else if constexpr (Text<T>) {
      out_.append(value);
    } else if constexpr (Container<T>) {
      for (const typename T::value_type& element : value) visit(element);
    } else if constexpr (!is_instance<T, std::optional>) {
      visit_members(value);
    }
  }

 private:
  Bytes& out_;
};

}  // namespace rankfold::detail
