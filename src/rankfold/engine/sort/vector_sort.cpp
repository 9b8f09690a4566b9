#include "rankfold/engine/sort/vector_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

#include "rankfold/base/public/integers.h"

namespace rankfold::detail {
namespace {

template <class T>
void sort_ascending(T* numbers, std::size_t count) {
  if (count <= 16) return std::sort(numbers, numbers + count);
  static thread_local const hwy::Sorter sorter;  // owns a buffer in older versions of Highway
  sorter(numbers, count, hwy::SortAscending());
}

}  // namespace

void vector_sort(std::span<std::uint32_t> numbers) {
  sort_ascending(numbers.data(), numbers.size());
}

void vector_sort(std::span<std::uint64_t> numbers) {
  sort_ascending(numbers.data(), numbers.size());
}

void vector_sort(std::span<Uint128> numbers) {
  sort_ascending(reinterpret_cast<hwy::uint128_t*>(numbers.data()), numbers.size());
}

}  // namespace rankfold::detail
