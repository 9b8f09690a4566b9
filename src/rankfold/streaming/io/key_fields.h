#pragma once

// How Hadoop partitions and orders keys.

#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/public/bytes.h"

namespace rankfold::detail::streaming {

// The ranges of sort-like options such as "-k2,2nr -k1.3".
class KeyFields {
 public:
  KeyFields(std::string_view options, std::string separator);  // throws a UsageError

  // KeyFieldBasedPartitioner's hash.
  std::uint32_t hash(std::string_view key) const;
  // Appends bytes that compare as KeyFieldBasedComparator compares the keys.
  void append_order(Bytes& out, std::string_view key) const;

 private:
  struct KeyPosition {
    std::size_t field = 0;  // at the end, 0 is the end of the key
    std::size_t byte = 0;   // at the end, 0 is the end of the field
  };
  struct KeyRange {
    KeyPosition begin{1, 1};
    KeyPosition end;
    bool numeric = false;
    bool reverse = false;
  };
  static KeyRange parse_range(std::string_view text);
  std::optional<std::string_view> select(std::string_view key, const KeyRange& range) const;

  std::vector<KeyRange> ranges_;
  std::string separator_;
};

inline std::uint32_t java_hash(std::string_view bytes, std::uint32_t hash) {
  for (const char byte : bytes)
    hash = 31 * hash + static_cast<std::uint32_t>(static_cast<signed char>(byte));
  return hash;
}

// The text as a Java String holds it.
std::u16string to_utf16(std::string_view text);

}  // namespace rankfold::detail::streaming
