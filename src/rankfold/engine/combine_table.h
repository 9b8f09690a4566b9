#pragma once

// In-mapper combining (partial aggregation) in a hash table. It shrinks the shuffle where keys
// repeat, and costs a lookup for nothing where they do not, so it measures its hit rate and steps
// aside.

#include <array>
#include <functional>

#include "rankfold/base/public/sizes.h"
#include "rankfold/encoding/heap_bytes.h"
#include "rankfold/encoding/public/exact_sum.h"
#include "rankfold/engine/engine.h"
#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/key_table.h"

namespace rankfold::detail {

// Takes the pairs that a table does not keep. choose() and send() are separate, so that the hashes
// of a batch can be computed together.
template <class S, class V>
concept OverflowSink = requires(const S& sink, const PackedKey& key, const V& value) {
  sink.send(sink.choose(key), key, value);
};

// Combines the values of equal keys within a limit on memory, and hands pairs to `sink` when
// it is full.
//
// An adaptive table also gives up where keys seldom repeat: it stays within the cache, and then
// lets pairs pass for a while before it tries again.
template <class V, class Combine, OverflowSink<V> Overflow>
class CombineTable : Immovable {
 public:
  struct CombineOptions {
    std::size_t memory;
    std::uint64_t seed;
    bool adaptive;
  };

  CombineTable(Engine& engine, Combine& combine, CombineOptions options, Overflow sink)
      : engine_(engine),
        combine_(combine),
        options_(options),
        sink_(std::move(sink)),
        table_(engine.pool, options.seed, std::max<std::size_t>(8, 4 * batch_size)),
        heap_(engine.pool) {}

  [[gnu::always_inline]] void add(std::string_view key, V&& value) {
    const std::uint32_t at = keys_.push(key, [this] { insert_batch(); });
    values_[at] = std::move(value);
    if (at + 1 == batch_size) [[unlikely]]
      insert_batch();
  }

  void let_all_pass() { passes_left_ = UINT64_MAX; }
  // Hands everything to the outlet.
  void flush() {
    insert_batch();
    overflow();
  }
  void insert_pending() { insert_batch(); }

  // Empties the table into `visit`. Call insert_pending() first.
  template <class Visit>
  void drain(Visit&& visit) {
    table_.for_each([&](const auto& slot) { visit(slot.key, slot.value); }, true);
    table_.clear();
    heap_.resize(0);
    heap_bytes_ = 0;
    pairs_ = pairs_at_growth_ = keys_at_growth_ = 0;
  }

 private:
  static constexpr bool owns_heap = !std::is_trivially_destructible_v<V>;
  static constexpr bool may_be_large = owns_heap && !std::same_as<V, ExactSum>;
  static constexpr std::size_t batch_size =
      may_be_large ? 1 : std::bit_floor(std::clamp<std::size_t>(4096 / sizeof(V), 1, 512));
  static constexpr std::size_t cache_bytes = 16 * mib;

  [[gnu::noinline]] void insert_batch() {
    if (passes_left_ > 0) {
      passes_left_ -= std::min<std::uint64_t>(keys_.size(), passes_left_);
      std::array<std::size_t, batch_size> places{};
      for (std::size_t i = 0; i < keys_.size(); ++i) places[i] = sink_.choose(keys_[i]);
      keys_.pass_on(
          [&](std::size_t i, const PackedKey& key) { sink_.send(places[i], key, values_[i]); });
      return;
    }
    pairs_ += keys_.size();
    keys_.look_up(table_, [this](std::size_t i, const PackedKey& key, auto& slot) {
      const std::size_t arriving = owns_heap ? heap_bytes(values_[i]) : 0;
      if (slot.key.empty()) [[unlikely]] {
        table_.fill(slot, key, std::move(values_[i]));
      } else {
        combine_(slot.value, values_[i]);
      }
      // An upper bound for most combiners, with room for doubling. make_room() measures properly.
      if constexpr (owns_heap) heap_bytes_ += arriving > 0 ? 2 * arriving : heap_bytes(slot.value);
    });
    if (!table_.has_room_for(batch_size) || bytes() > options_.memory) make_room();
    if (heap_bytes_ > heap_.bytes()) heap_.resize(heap_bytes_ + options_.memory / 32);
  }

  void overflow() {
    drain([this](const PackedKey& key, const V& value) {
      sink_.send(sink_.choose(key), key, value);
    });
  }

  std::size_t bytes() const { return table_.bytes() + heap_bytes_; }
  static bool pays(std::uint64_t pairs, std::uint64_t new_keys) { return 4 * new_keys < 3 * pairs; }

  void make_room() {
    if (owns_heap && bytes() > options_.memory) {
      heap_bytes_ = 0;
      table_.for_each([&](const auto& slot) { heap_bytes_ += heap_bytes(slot.value); });
      if (table_.size() == 1) engine_.check_pair_size(heap_bytes_);
      if (table_.has_room_for(batch_size) && bytes() < options_.memory / 4 * 3) return;
    }
    if (table_.size() == 1 && !options_.adaptive) return;  // handing it on would get nowhere
    const bool worth_growing = !options_.adaptive || table_.slot_bytes() < cache_bytes ||
                               pays(pairs_ - pairs_at_growth_, table_.size() - keys_at_growth_);
    if (!table_.has_room_for(batch_size) && worth_growing &&
        bytes() + 2 * table_.slot_bytes() <= options_.memory) {
      table_.grow();
      pairs_at_growth_ = pairs_;
      keys_at_growth_ = table_.size();
      return;
    }
    const bool paid = !options_.adaptive || pays(pairs_, table_.size());
    if (!paid) passes_left_ = 32 * pairs_;
    overflow();
  }

  std::uint64_t passes_left_ = 0;
  KeyBatch<batch_size> keys_;
  std::array<V, batch_size> values_;

  Engine& engine_;
  Combine& combine_;
  CombineOptions options_;
  Overflow sink_;
  KeyTable<V> table_;
  Lease heap_;
  std::size_t heap_bytes_ = 0;
  std::uint64_t pairs_ = 0;  // since the table was last empty
  std::uint64_t pairs_at_growth_ = 0;
  std::uint64_t keys_at_growth_ = 0;
};

}  // namespace rankfold::detail
