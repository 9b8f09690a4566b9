#pragma once

// Sorting across ranks. Everything here is collective, and uses up the records that it is given.

#include <memory>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/engine/sort/sorter.h"
#include "rankfold/engine/sort/splitters.h"

namespace rankfold::detail {

// Gives each rank a range of the keys, of about equal bytes, in rank order.
std::unique_ptr<Sorter> sample_sort(LocalPairs& records, TogetherRule together);
std::unique_ptr<Sorter> sample_sort(LocalPairs& records, const Splitters& splitters);
// The same, and so many of the following ranks get a copy of a record as `copies_of(key)` says.
std::unique_ptr<Sorter> sort_with_copies(LocalPairs& records, const Splitters& splitters,
                                         FunctionRef<std::size_t(std::string_view)> copies_of);

// For keys that start with a partition's number: partition p goes to rank p modulo `ranks`.
std::unique_ptr<Sorter> sort_by_partition(LocalPairs& records, std::size_t ranks);

inline constexpr std::size_t partition_bytes = 4;
inline std::uint32_t partition_of(std::string_view key) {
  return __builtin_bswap32(load<std::uint32_t>(key.data()));
}

// The records in the order of their keys.
std::unique_ptr<LocalPairs> sorted_by_key(LocalPairs& records);

// Each value holds a whole record. Returns the first `limit` of those, in the order of the keys.
// Records with one key must be on one rank.
std::unique_ptr<LocalPairs> sorted_and_unwrapped(LocalPairs& records, std::uint64_t limit);

}  // namespace rankfold::detail
