#pragma once

#include <span>

#include "rankfold/memory/pool.h"

namespace rankfold {

// A fixed number of elements from a pool, all bytes zero at first. No constructor is run.
template <class T>
class Array {
 public:
  Array() = default;
  Array(detail::Pool& pool, std::size_t size)
      : lease_(pool, size * sizeof(T)), memory_(size * sizeof(T)) {}

  std::size_t size() const { return memory_.size() / sizeof(T); }
  T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::span<T> span() const { return {data(), size()}; }

 private:
  detail::Lease lease_;
  detail::Mapping memory_;
};

}  // namespace rankfold
