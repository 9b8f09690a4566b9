#pragma once

// A hash table with open addressing and linear probing. Short keys lie in the slots, so most
// lookups cost one cache miss. It takes twice the memory of its entries or more.

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/encoding/packed_key.h"
#include "rankfold/memory/pool.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// An open-addressing table from byte strings to values, at most half full. Its user decides when
// it grows, and can prefetch a key's slot well before looking it up.
template <class V>
class KeyTable : Immovable {
 public:
  struct KeySlot {
    PackedKey key;
    [[no_unique_address]] V value;  // alive only where there is a key
  };

  // A snapshot that a loop can keep in registers. Valid until the table grows or is cleared.
  class Probe {
   public:
    Probe(KeySlot* slots, std::size_t count, std::uint64_t seed)
        : slots_(slots), mask_(count - 1), shift_(std::countl_zero(count) + 1), seed_(seed) {}

    [[gnu::always_inline]] std::size_t home_of(const PackedKey& key) const {
      return key.hash(seed_) >> shift_;
    }
    // A slot and the next. GCC drops a call that only prefetches, unless it is inlined first.
    [[gnu::always_inline]] void prefetch(std::size_t home) const {
      __builtin_prefetch(&slots_[home]);
      __builtin_prefetch(reinterpret_cast<char*>(&slots_[home]) + 2 * sizeof(KeySlot) - 1);
    }
    const PackedKey& key_at(std::size_t home) const { return slots_[home].key; }
    // The key's slot, or the empty one where it belongs.
    [[gnu::always_inline]] KeySlot& find(const PackedKey& key, std::size_t home) const {
      if (slots_[home].key.same_words(key)) [[likely]]
        return slots_[home];
      std::size_t at = home;
      while (!slots_[at].key.empty() && !(slots_[at].key == key)) at = (at + 1) & mask_;
      return slots_[at];
    }

   private:
    KeySlot* slots_;
    std::size_t mask_;
    int shift_;
    std::uint64_t seed_;
  };

  // Tables that feed one another need different seeds, or keys arrive in slot order and pile up.
  KeyTable(Pool& pool, std::uint64_t seed, std::size_t slots)
      : pool_(pool), seed_(seed), slots_(pool, slots) {}
  ~KeyTable() { destroy_values(); }

  std::size_t size() const { return size_; }
  bool has_room_for(std::size_t keys) const { return 2 * (size_ + keys) <= slots_.size(); }
  std::size_t slot_bytes() const { return slots_.size() * sizeof(KeySlot); }
  std::size_t bytes() const { return slot_bytes() + long_key_bytes_; }
  Probe probe() const { return probe_; }

  [[gnu::always_inline]] void fill(KeySlot& empty, const PackedKey& key, V value) {
    const PackedKey kept = key.is_long() ? keep(key) : key;
    std::construct_at(&empty.value, std::move(value));
    empty.key = kept;
    ++size_;
  }

  // A short key's slot, without a branch on whether it is new. A new one's value is zero.
  [[gnu::always_inline]] KeySlot& find_or_fill(const PackedKey& key) requires std::integral<V> {
    std::size_t at = probe_.home_of(key);
    while (slots_[at].key.is_other_than(key)) [[unlikely]] at = (at + 1) & (slots_.size() - 1);
    size_ += slots_[at].key.empty() ? 1U : 0U;
    slots_[at].key = key;
    return slots_[at];
  }

  // Doubles the slots. Meanwhile it holds the old ones too.
  void grow() {
    Array<KeySlot> larger(pool_, 2 * slots_.size());
    const Probe target(larger.data(), larger.size(), seed_);
    for_each([&](KeySlot& slot) {
      KeySlot& moved = target.find(slot.key, target.home_of(slot.key));
      std::construct_at(&moved.value, std::move(slot.value));
      moved.key = slot.key;
    });
    destroy_values();
    slots_ = std::move(larger);
    probe_ = target;
  }

  template <class Visit>
  void for_each(Visit&& visit, bool reads_keys = false) const {
    // Whether a slot is full cannot be predicted, so first list the full ones without a branch.
    std::array<KeySlot*, 256> full;
    for (std::size_t start = 0; start < slots_.size(); start += full.size()) {
      std::size_t count = 0;
      for (KeySlot& slot :
           slots_.span().subspan(start, std::min(full.size(), slots_.size() - start))) {
        full[count] = &slot;
        count += slot.key.empty() ? 0U : 1U;
      }
      for (std::size_t i = 0; i < count && reads_keys && long_key_bytes_ > mib; ++i)
        full[i]->key.prefetch_copy();
      for (std::size_t i = 0; i < count; ++i) visit(*full[i]);
    }
  }

  void clear() {
    if (size_ == 0) return;
    destroy_values();
    std::memset(static_cast<void*>(slots_.data()), 0, slot_bytes());
    forget_keys();
    seed_ += 8;  // what left in slot order may come back
    probe_ = {slots_.data(), slots_.size(), seed_};
  }
  // Quicker, for a user who knows the full slots.
  void clear(std::span<KeySlot* const> full) requires std::is_trivially_destructible_v<V> {
    for (KeySlot* slot : full) *slot = {};
    forget_keys();
  }

 private:
  static constexpr std::size_t smallest_chunk = 4 * kib;

  // The first chunk for long keys stays, since a small table may be cleared very often.
  void forget_keys() {
    size_ = 0;
    long_keys_.resize(!long_keys_.empty() && long_keys_[0].size() == smallest_chunk ? 1 : 0);
    long_key_room_ = long_keys_.empty() ? std::span<char>() : long_keys_[0].span();
    long_key_bytes_ = long_key_room_.size();
  }

  void destroy_values() {
    if constexpr (!std::is_trivially_destructible_v<V>)
      for_each([](KeySlot& slot) { std::destroy_at(&slot.value); });
  }

  [[gnu::noinline]] PackedKey keep(PackedKey key) {
    const std::size_t needed = PackedKey::copy_header + key.view().size();
    if (long_key_room_.size() < needed) {
      const std::size_t chunk =
          std::max(needed, std::clamp(long_key_bytes_ / 4, smallest_chunk, 4 * mib));
      long_key_room_ = long_keys_.emplace_back(pool_, chunk).span();
      long_key_bytes_ += chunk;
    }
    char* home = long_key_room_.data();
    long_key_room_ = long_key_room_.subspan(needed);
    return key.copied_to(home);
  }

  Pool& pool_;
  std::uint64_t seed_;
  Array<KeySlot> slots_;
  Probe probe_{slots_.data(), slots_.size(), seed_};
  std::size_t size_ = 0;
  std::vector<Array<char>> long_keys_;
  std::span<char> long_key_room_;
  std::size_t long_key_bytes_ = 0;
};

}  // namespace rankfold::detail
