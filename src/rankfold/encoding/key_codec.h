#pragma once

// Order-preserving key encoding: comparing two keys' bytes compares the keys, field by field. The
// engine can then sort and group without knowing a type. No encoding is a prefix of another of its
// type.
//
// | Type          | Bytes                                                                |
// |---------------|----------------------------------------------------------------------|
// | integer       | 0x80 + n, or 0x7f - n if negative; then its last n bytes, big-endian |
// | float         | Its bits, big-endian; the sign flipped, or all flipped if negative   |
// | string        | Its bytes, with 0 as 1 1 and 1 as 1 2; then 0                        |
// | optional      | 0; or 1 and the value                                                |
// | container     | 1 and the element for each; then 0                                   |
// | Descending    | The value's bytes, inverted                                          |
// | struct, tuple | Its members, one after another                                       |

#include <algorithm>
#include <cmath>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/public/exact_sum.h"
#include "rankfold/encoding/public/storable.h"
#include "rankfold/encoding/value_codec.h"

namespace rankfold::detail {

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

// `to` needs room for eight bytes.
inline char* put_big_endian(char* to, std::uint64_t bits, std::size_t count) {
  store(to, __builtin_bswap64(count == 0 ? 0 : bits << (64 - 8 * count)));
  return to + count;
}

inline void append_big_endian(Bytes& out, std::uint64_t bits, std::size_t count) {
  out.end_at(put_big_endian(out.room(8), bits, count));
}

// Whether another part of an exact sum follows this one.
inline bool is_followed(double part) { return part != 0 && std::isfinite(part); }

class KeyWriter : public FieldVisitor<KeyWriter, true> {
 public:
  explicit KeyWriter(Bytes& out) : out_(out) {}

  // Whether a text needs no escapes. A short one is tested without a branch on its length.
  static bool is_plain(std::string_view text) {
    if (text.size() >= 16)
      return std::ranges::none_of(text, [](unsigned char c) { return c <= 1; });
    constexpr Uint128 ones = ~Uint128{0} / 255;
    const auto word = std::bit_cast<Uint128>(load_short(text));
    const Uint128 below_two = (word - 2 * ones) & ~word & ones << 7;
    return (below_two & ((Uint128{1} << (8 * text.size())) - 1)) == 0;
  }

  template <class T>
  void visit(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      visit(static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
      // A byte for the sign and the length, then the digits.
      const bool negative = std::cmp_less(+value, 0);
      const auto bits = static_cast<std::uint64_t>(+value);
      const auto length = static_cast<std::size_t>(std::bit_width(negative ? ~bits : bits) + 7) / 8;
      out_.push_back(static_cast<char>(negative ? 0x7f - length : 0x80 + length));
      append_big_endian(out_, bits, length);
    } else if constexpr (std::is_floating_point_v<T>) {
      // -0 becomes 0, and all NaNs one, which sorts last.
      const T plain = std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
      const std::uint64_t bits = std::bit_cast<BitsOf<T>>(plain);
      const std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
      append_big_endian(out_, (bits & sign) != 0 ? ~bits : bits | sign, sizeof(T));
    } else if constexpr (std::same_as<T, ExactSum>) {
      write_sum(value);
    } else if constexpr (requires { value.in_canonical_order(); }) {
      const T canonical = value.in_canonical_order();
      visit_members(canonical);
    } else if constexpr (Text<T>) {
      write_text(value);
    } else if constexpr (is_instance<T, Descending>) {
      const std::size_t start = out_.size();
      visit(value.value);
      std::for_each(out_.data() + start, out_.data() + out_.size(),
                    [](char& c) { c = static_cast<char>(~c); });
    } else if constexpr (is_instance<T, std::optional>) {
      out_.push_back(value ? 1 : 0);
      if (value) visit(*value);
    } else if constexpr (Container<T>) {
      for (const typename T::value_type& element : value) {
        out_.push_back(1);
        visit(element);
      }
      out_.push_back(0);
    } else {
      visit_members(value);
    }
  }

 private:
  // The nearest double, then that of the rest, and so on to 0: equal sums get equal bytes.
  void write_sum(ExactSum rest) {
    for (double part = 1; is_followed(part); rest.add(-part)) visit(part = rest.value());
  }

  // Byte 0 ends the text. Bytes 0 and 1 inside it become 1 1 and 1 2.
  void write_text(std::string_view text) {
    if (is_plain(text)) {
      out_.append(text);
    } else {
      for (const char c : text) {
        const bool escaped = static_cast<unsigned char>(c) <= 1;
        if (escaped) out_.push_back(1);
        out_.push_back(escaped ? static_cast<char>(c + 1) : c);
      }
    }
    out_.push_back(0);
  }

  Bytes& out_;
};

class KeyReader : public FieldVisitor<KeyReader, false> {
 public:
  explicit KeyReader(const char* in) : in_(in) {}
  const char* position() const { return in_; }

  template <class T>
  void visit(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      const unsigned tag = next();
      value = static_cast<T>(tag < 0x80 ? digits(0x7f - tag, ~std::uint64_t{0})
                                        : digits(tag - 0x80, 0));
    } else if constexpr (std::is_floating_point_v<T>) {
      const std::uint64_t bits = digits(sizeof(T), 0);
      const std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
      value = std::bit_cast<T>(static_cast<BitsOf<T>>((bits & sign) != 0 ? bits ^ sign : ~bits));
    } else if constexpr (std::same_as<T, ExactSum>) {
      value = {};
      for (double part = 1; is_followed(part); value.add(part)) visit(part);
    } else if constexpr (Text<T>) {
      if constexpr (std::same_as<T, std::string>) read_text(value);  // a view is refused elsewhere
    } else if constexpr (is_instance<T, Descending>) {
      flip_ ^= 0xff;
      visit(value.value);
      flip_ ^= 0xff;
    } else if constexpr (is_instance<T, std::optional>) {
      read_optional(value, next() != 0);
    } else if constexpr (Container<T>) {
      read_elements(value, [this] { return next() != 0; });
    } else {
      visit_members(value);
    }
  }

  std::string text() {
    std::string value;
    read_text(value);
    return value;
  }

 private:
  unsigned next() { return static_cast<unsigned char>(*in_++) ^ flip_; }
  std::uint64_t digits(std::size_t count, std::uint64_t bits) {
    for (; count > 0; --count) bits = bits << 8 | next();
    return bits;
  }
  void read_text(std::string& text) {
    const char* start = in_;
    if (flip_ == 0) {
      while (static_cast<unsigned char>(*in_) > 1) ++in_;
    }
    text.assign(start, static_cast<std::size_t>(in_ - start));
    for (unsigned byte = next(); byte != 0; byte = next()) {
      text.push_back(static_cast<char>(byte == 1 ? next() - 1 : byte));
    }
  }

  const char* in_;
  unsigned flip_ = 0;
};

template <class K, class Given>
void append_key(Bytes& out, const Given& key) {
  KeyWriter writer(out);
  write_as<K>(writer, key);
}

// A key that nothing follows. A string is then its own encoding, and `buffer` goes unused.
template <class K, class Given>
std::string_view encode_key(Bytes& buffer, const Given& key) {
  if constexpr (Text<K>) {
    return key;
  } else {
    buffer.clear();
    append_key<K>(buffer, key);
    return buffer.view();
  }
}

template <class K>
void decode_key(std::string_view bytes, K& key) {
  if constexpr (Text<K>) {
    key = bytes;
  } else {
    KeyReader(bytes.data()).visit(key);
  }
}

}  // namespace rankfold::detail
