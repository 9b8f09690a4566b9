// Counts each thread's use of the C library's allocator.

#include <malloc.h>

#include <algorithm>

#include "world.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*): the C library chose these names.
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void __libc_free(void*);
}

scale::Heap& scale::own_heap() {
  thread_local constinit Heap heap;
  return heap;
}

namespace {

void* count(void* block, int sign) {
  scale::Heap& heap = scale::own_heap();
  if (heap.is_counted && block != nullptr) {
    heap.bytes += sign * static_cast<std::int64_t>(malloc_usable_size(block));
    heap.peak = std::max(heap.peak, heap.bytes);
  }
  return block;
}

}  // namespace

extern "C" {
void* malloc(std::size_t bytes) noexcept { return count(__libc_malloc(bytes), 1); }
void* calloc(std::size_t items, std::size_t bytes) noexcept {
  return count(__libc_calloc(items, bytes), 1);
}
void* realloc(void* block, std::size_t bytes) noexcept {
  return count(__libc_realloc(count(block, -1), bytes), 1);
}
void free(void* block) noexcept { __libc_free(count(block, -1)); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-*)
