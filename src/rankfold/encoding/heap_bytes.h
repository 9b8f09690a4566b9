#pragma once

#include "rankfold/encoding/field_visitor.h"
#include "rankfold/encoding/public/exact_sum.h"

namespace rankfold::detail {

// Estimates the memory that a value owns beyond its own size, from what it serializes.
class HeapMeter : public FieldVisitor<HeapMeter, true> {
 public:
  std::size_t bytes = 0;

  template <class T>
  void visit(const T& value) {
    constexpr std::size_t allocation_overhead = 24;
    constexpr std::size_t node_links = 32;
    if constexpr (std::is_trivially_copyable_v<T>) {
      return;
    } else if constexpr (std::same_as<T, ExactSum>) {
      bytes += value.heap_bytes();
    } else if constexpr (std::same_as<T, Bytes>) {
      bytes += value.capacity() + allocation_overhead;
    } else if constexpr (Text<T>) {
      if (value.capacity() > 15) bytes += value.capacity() + allocation_overhead;
    } else if constexpr (is_instance<T, std::optional>) {
      if (value) visit(*value);
    } else if constexpr (Container<T>) {
      using Member = typename T::value_type;
      if constexpr (requires { value.capacity(); }) {
        bytes += value.capacity() * sizeof(Member) + allocation_overhead;
      } else {
        bytes += value.size() * (sizeof(Member) + node_links + allocation_overhead);
      }
      if constexpr (!std::is_trivially_destructible_v<Member>) {
        for (const Member& element : value) visit(element);
      }
    } else {
      visit_members(value);
    }
  }
};

template <class T>
std::size_t heap_bytes(const T& value) {
  HeapMeter meter;
  meter.visit(value);
  return meter.bytes;
}

}  // namespace rankfold::detail
