#pragma once

// Group prefetching: keys are hashed a batch at a time, so that the cache misses of their lookups
// overlap.

#include <algorithm>
#include <array>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/encoding/packed_key.h"

namespace rankfold::detail {

// Keys that wait to be looked up together, so that their slots can be fetched ahead of need.
template <std::size_t Capacity>
class KeyBatch {
 public:
  std::uint32_t size() const { return size_; }
  const PackedKey& operator[](std::size_t position) const { return keys_[position]; }

  // Returns the key's position. `flush` must call look_up(); it runs first if a long key needs
  // room.
  template <class Flush>
  [[gnu::always_inline]] std::uint32_t push(std::string_view key, Flush flush) {
    const PackedKey packed =
        key.size() <= PackedKey::longest_inline ? PackedKey::of_short(key) : hold_long(key, flush);
    const std::uint32_t at = size_;
    keys_[at] = packed;
    size_ = at + 1;
    return at;
  }

  // Calls `visit(position, key, slot)` for each key, and empties the batch. The table must have
  // room for them all.
  template <class Table, class Visit>
  [[gnu::always_inline]] void look_up(Table& table, Visit visit) {
    constexpr std::size_t ahead = 176;
    constexpr std::size_t copies_ahead = 16;
    const std::size_t count = std::exchange(size_, 0);
    // A long key costs a second miss, which is worth a look only if they are common.
    const std::size_t with_copies = long_keys_.size() > 4 * count ? count : 0;
    const auto probe = table.probe();
    std::array<std::size_t, Capacity> homes;
    // Hashing fills the time in which earlier slots are on their way.
    const auto fetch = [&](std::size_t i) __attribute__((always_inline)) {
      probe.prefetch(homes[i] = probe.home_of(keys_[i]));
    };
    for (std::size_t i = 0; i < std::min(count, ahead); ++i) fetch(i);
    for (std::size_t i = 0; i < count; ++i) {
      if (Capacity > ahead && i + ahead < count) fetch(i + ahead);
      if (Capacity > copies_ahead && i + copies_ahead < with_copies)
        probe.key_at(homes[i + copies_ahead]).prefetch_copy();
      visit(i, keys_[i], probe.find(keys_[i], homes[i]));
    }
    forget_long_keys();
  }

  // Calls `visit(position, key)` for each key instead, and empties the batch.
  template <class Visit>
  [[gnu::always_inline]] void pass_on(Visit visit) {
    const std::size_t count = std::exchange(size_, 0);
    for (std::size_t i = 0; i < count; ++i) visit(i, keys_[i]);
    forget_long_keys();
  }

 private:
  void forget_long_keys() {
    long_keys_.clear();
    if (long_keys_.capacity() > mib) long_keys_ = Bytes();
  }

  template <class Flush>
  [[gnu::noinline]] PackedKey hold_long(std::string_view key, Flush flush) {
    const std::size_t needed = narrow<std::uint32_t>(PackedKey::copy_header + key.size());
    if (long_keys_.size() + needed + 16 > long_keys_.capacity()) {  // growing would move them
      flush();
      long_keys_.room(std::max(needed, 32 * kib));
    }
    char* home = long_keys_.room(needed);
    long_keys_.end_at(home + needed);
    return PackedKey::of_long(key, home);
  }

  std::uint32_t size_ = 0;
  std::array<PackedKey, Capacity> keys_;
  Bytes long_keys_;
};

}  // namespace rankfold::detail
