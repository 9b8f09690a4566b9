#pragma once

// A pair as the engine sees it.
//
// | Part           | Bytes             |
// |----------------|-------------------|
// | key's length   | a varint          |
// | value's length | a varint          |
// | key            | see key_codec.h   |
// | value          | see value_codec.h |

#include <string_view>

#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {

struct EncodedPair {
  std::string_view whole;
  std::string_view key;
  std::string_view value;
};

[[gnu::always_inline]] inline EncodedPair pair_at(const char* start) {
  const char* at = start;
  const std::size_t key_size = get_varint(at);
  const std::size_t value_size = get_varint(at);
  return {{start, at + key_size + value_size}, {at, key_size}, {at + key_size, value_size}};
}

template <class Visit>
void for_each_pair(std::string_view records, Visit&& visit) {
  while (!records.empty()) {
    const EncodedPair record = pair_at(records.data());
    records.remove_prefix(record.whole.size());
    visit(record);
  }
}

inline char* put_pair(char* to, std::string_view key, std::string_view value) {
  return copy_padded(copy_padded(put_varint(put_varint(to, key.size()), value.size()), key), value);
}

inline void append_raw_pair(Bytes& out, std::string_view key, std::string_view value) {
  out.end_at(put_pair(out.room(2 * longest_varint + key.size() + value.size()), key, value));
}

// Encodes the value in place, and moves it in the rare case that its length takes over a byte.
template <class V, class Given>
[[gnu::always_inline]] inline void append_pair(Bytes& out, std::string_view key,
                                               const Given& value) {
  char* to = put_varint(out.room(2 * longest_varint + 1 + key.size()), key.size());
  if constexpr (std::same_as<V, std::uint64_t>) {  // counts, in one go
    char* const start = copy_padded(to + 1, key);
    char* const end = put_varint(start, converted<V>(value));
    *to = static_cast<char>(end - start);
    return out.end_at(end);
  }
  const auto length_at = static_cast<std::size_t>(to - out.data());
  out.end_at(copy_padded(to + 1, key));
  append_value<V>(out, value);
  const std::size_t body = out.size() - length_at - 1;
  const std::size_t length = body - key.size();
  if (length < 0x80) [[likely]] {
    out.data()[length_at] = static_cast<char>(length);
    return;
  }
  const auto extra = static_cast<std::size_t>(std::bit_width(length) - 1) / 7;
  out.end_at(out.room(extra) + extra);
  std::memmove(out.data() + length_at + 1 + extra, out.data() + length_at + 1, body);
  put_varint(out.data() + length_at, length);
}

}  // namespace rankfold::detail
