#pragma once

#include "rankfold/encoding/packed_key.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/memory/public/array.h"

namespace rankfold::detail {

// Pairs as a hash table whose keys may repeat.
class JoinIndex : Immovable {
 public:
  static constexpr std::size_t padding = 32;              // after the pairs
  static constexpr std::size_t bytes_for_each_pair = 24;  // beside its own
  static constexpr std::size_t most_bytes = (std::size_t{1} << 31U) - 1;

  // These three are collective. Every rank gets all pairs of the dataset.
  static std::uint64_t bytes_for(LocalPairs& own);
  static bool fits(LocalPairs& own);
  explicit JoinIndex(LocalPairs& own);

  JoinIndex(Engine& engine, Array<char> pairs, std::uint64_t count);

  bool is_large() const { return pairs_.size() > 2 * mib; }  // for the cache
  bool has_repeated_keys() const { return links_used_ > 0; }

  // A lookup is three calls: start() and approach() prefetch, and find() reads. So the cache misses
  // of several keys can overlap.
  std::uint64_t start(std::string_view key) const { return fetch(PackedKey::spread_of(key, 0)); }
  std::uint64_t start(const PackedKey& key) const { return fetch(key.spread(0)); }
  void approach(std::uint64_t hash) const {
    const IndexSlot& slot = slots_[first_alike(home_of(hash), hash)];
    if (slot.tag == 0 || slot.place >= is_list) return;
    __builtin_prefetch(pairs_.data() + slot.place);
    __builtin_prefetch(pairs_.data() + slot.place + 31);
  }
  // Visits its values in order until `visit` returns false. Returns whether it has any.
  template <class Visit>
  bool find(std::string_view key, std::uint64_t hash, Visit visit) const {
    const IndexSlot& slot = slot_for(key, hash);
    if (slot.tag == 0) return false;
    if (slot.place < is_list) {
      visit(pair_in(slot).value);
      return true;
    }
    const Link* const last = &links_[slot.place - is_list];
    for (const Link* link = &links_[last->next];
         visit(pair_at(pairs_.data() + link->place).value) && link != last;)
      link = &links_[link->next];
    return true;
  }

 private:
  static constexpr std::uint32_t is_list = 1U << 31U;

  struct IndexSlot {
    std::uint32_t tag;    // some bits of the hash; 0 if it is free
    std::uint32_t place;  // of the pair; or is_list + that of the last link of a ring
  };
  struct Link {
    std::uint32_t place;
    std::uint32_t next;
  };
  static_assert(bytes_for_each_pair == 2 * sizeof(IndexSlot) + sizeof(Link));

  static bool are_equal(std::string_view a, std::string_view b) {
    if (a.size() != b.size() || a.size() > PackedKey::longest_inline) return a == b;
    return PackedKey::of_short(a).same_words(PackedKey::of_short(b));
  }
  static std::uint32_t tag_of(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash >> 8U) | 1U;
  }
  std::size_t home_of(std::uint64_t hash) const { return scale_hash(hash, slots_.size()); }
  std::uint64_t fetch(std::uint64_t hash) const {
    __builtin_prefetch(&slots_[home_of(hash)]);
    return hash;
  }
  std::size_t after(std::size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  std::size_t first_alike(std::size_t at, std::uint64_t hash) const {
    while (slots_[at].tag != 0 && slots_[at].tag != tag_of(hash)) at = after(at);
    return at;
  }
  EncodedPair pair_in(const IndexSlot& slot) const {
    return pair_at(pairs_.data() +
                   (slot.place < is_list ? slot.place : links_[slot.place - is_list].place));
  }
  IndexSlot& slot_for(std::string_view key, std::uint64_t hash) const {
    std::size_t at = first_alike(home_of(hash), hash);
    while (slots_[at].tag != 0 && !are_equal(pair_in(slots_[at]).key, key))
      at = first_alike(after(at), hash);
    return slots_[at];
  }

  void copy_from_all(LocalPairs& own);
  void insert_all(Engine& engine, std::uint64_t count);
  void insert(std::uint32_t place, std::uint64_t hash);

  Array<char> pairs_;
  Array<IndexSlot> slots_;
  Array<Link> links_;  // untouched unless keys repeat
  std::uint32_t links_used_ = 0;
};

}  // namespace rankfold::detail
