// An array's checksum: a sum of hashes of each element with its index. Unlike a CRC, it can be
// computed in any order and in any parts.

#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/packed_key.h"
#include "rankfold/hdf5/hdf5_file.h"

namespace rankfold::detail {
namespace {

// The constants are part of the file format.
template <class Bits>
std::uint64_t sum_terms(std::uint64_t first_index, const void* values, std::size_t count) {
  constexpr std::uint64_t step = 0x9e3779b97f4a7c15;
  const char* bytes = static_cast<const char*>(values);
  std::uint64_t salt = first_index * step;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    sum += fold_multiply(load<Bits>(bytes + i * sizeof(Bits)) ^ (salt += step), 0xd6e8feb86659fd93);
  }
  return sum;
}

}  // namespace

std::uint64_t checksum_of(Element element, std::uint64_t first_index, const void* values,
                          std::size_t count) {
  if (element == Element::u8) return sum_terms<std::uint8_t>(first_index, values, count);
  if (bytes_in(element) == 4) return sum_terms<std::uint32_t>(first_index, values, count);
  return sum_terms<std::uint64_t>(first_index, values, count);
}

}  // namespace rankfold::detail
