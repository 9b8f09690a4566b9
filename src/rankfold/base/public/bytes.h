#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

namespace rankfold {

static_assert(std::endian::native == std::endian::little);

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T, class Visit>
void for_each_item(std::string_view bytes, Visit visit) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) visit(load<T>(bytes.data() + at));
}

template <class T>
std::string_view bytes_of(const T* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

// Sixteen bytes that stay in one register.
using TwoWords [[gnu::vector_size(16)]] = std::uint64_t;

[[gnu::noinline]] inline TwoWords load_short_exactly(std::string_view text) {
  std::array<char, 16> bytes{};
  text.copy(bytes.data(), bytes.size());
  return load<TwoWords>(bytes.data());
}

// Text of at most 16 bytes, followed by anything. One wide load avoids a mispredicted branch on
// the length, and cannot fault while it stays in one page.
[[gnu::always_inline]] inline TwoWords load_short(std::string_view text) {
#if !defined(__SANITIZE_ADDRESS__)
  const char* from = text.data();
  asm("" : "+r"(from));  // hides the object's bounds from the optimizer
  if (!text.empty() && (reinterpret_cast<std::uintptr_t>(from) & 4095) <= 4096 - 16) [[likely]]
    return load<TwoWords>(from);
#endif
  return load_short_exactly(text);
}

// `to` needs room for the text and for 16 bytes.
[[gnu::always_inline]] inline char* copy_padded(char* to, std::string_view text) {
  if (text.size() <= 16) {
    store(to, load_short(text));
  } else {
    std::memcpy(to, text.data(), text.size());
  }
  return to + text.size();
}

inline constexpr std::size_t longest_varint = 10;

inline char* put_varint(char* to, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

inline std::uint64_t get_varint(const char*& from) {
  std::uint64_t value = static_cast<unsigned char>(*from++);
  if (value < 0x80) [[likely]]
    return value;
  value &= 0x7f;
  for (int shift = 7;; shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(*from++);
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

// A growing byte string whose appends are inline and whose new room is not zeroed.
class Bytes {
 public:
  Bytes() = default;
  Bytes(Bytes&& other) noexcept { swap(other); }
  Bytes& operator=(Bytes&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Bytes() { std::free(begin_); }

  char* data() { return begin_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - begin_); }
  bool empty() const { return end_ == begin_; }
  std::string_view view() const { return {begin_, size()}; }

  // Room for `count` more bytes and 16 of padding. Follow with end_at().
  char* room(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) < count + 16) [[unlikely]]
      grow(count + 16);
    return end_;
  }
  void end_at(char* end) { end_ = end; }
  void truncate(std::size_t size) { end_ = begin_ + size; }
  void clear() { end_ = begin_; }
  void append(std::string_view text) { end_ = copy_padded(room(text.size()), text); }
  [[gnu::always_inline]] void append_varint(std::uint64_t value) {
    end_ = put_varint(room(longest_varint), value);
  }
  template <class T>
  void append_fixed(T value) {
    char* to = room(sizeof value);
    store(to, value);
    end_ = to + sizeof value;
  }
  void push_back(char byte) { append_fixed(byte); }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    const std::size_t used = size();
    const std::size_t wanted = used + count + used / 2 + 32;
    auto* moved = static_cast<char*>(std::realloc(begin_, wanted));
    if (moved == nullptr) throw std::bad_alloc();
    begin_ = moved;
    end_ = moved + used;
    limit_ = moved + wanted;
  }
  void swap(Bytes& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

  char* begin_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace rankfold
