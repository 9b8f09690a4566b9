#pragma once

#include "rankfold/mapreduce/key_table.h"
#include "rankfold/mapreduce/sorter.h"

namespace rankfold {

// Strings with their counts, packed so that the engine can move them as one value.
class Bag {
 public:
  void add(std::string_view text, std::uint64_t count) {
    bytes_.end_at(put_varint(
        copy_padded(put_varint(bytes_.room(text.size() + 2 * longest_varint), text.size()), text),
        count));
  }
  std::size_t bytes() const { return bytes_.size(); }
  void clear() { bytes_.clear(); }

  template <class Visit>
  void for_each(Visit&& visit) const {
    const std::string_view all = bytes_.view();
    for (const char* at = all.data(); at != all.data() + all.size();) {
      const std::size_t size = get_varint(at);
      const std::string_view text(std::exchange(at, at + size), size);
      visit(text, get_varint(at));
    }
  }

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    std::string packed(Archive::is_saving::value ? bytes_.view() : "");
    archive& packed;
    if constexpr (Archive::is_loading::value) {
      bytes_.clear();
      bytes_.append(packed);
    }
  }

  Bag() = default;
  Bag(const Bag& other) { bytes_.append(other.bytes_.view()); }
  Bag& operator=(Bag other) {
    bytes_ = std::move(other.bytes_);
    return *this;
  }

 private:
  Bytes bytes_;
};

// Counts strings inside one call of a mapper or a reducer, within the budget however many there
// are.
class Tally {
 public:
  explicit Tally(Engine& engine);

  void add(std::string_view text, std::uint64_t count = 1) {
    if (text.size() > PackedKey::longest_inline) [[unlikely]]
      return add_long(text, count);
    add(PackedKey::of_short(text), count);
  }

  // For bags that drain() gave. A lone one is passed on without counting it again.
  void add(const Bag& bag);

  // Gives the strings counted at least `least` times, each once, in one bag or more, and starts
  // afresh. All in one bag come before all in the next in byte order; within a bag, in no order.
  void drain(std::uint64_t least, FunctionRef<void(const Bag&)> visit);

 private:
  using Table = KeyTable<std::uint64_t>;
  static constexpr std::size_t most_keys = 2048;

  [[gnu::always_inline]] void add(PackedKey key, std::uint64_t count) {
    const auto probe = table_.probe();
    Table::Slot& slot = probe.find(key, probe.home_of(key));
    if (!slot.key.empty()) {
      slot.value += count;
      return;
    }
    table_.fill(slot, key, count);
    filled_[table_.size() - 1] = &slot;
    if (table_.size() == most_keys) [[unlikely]]
      overflow();
  }
  void add_long(std::string_view text, std::uint64_t count);
  void count_first();
  void overflow();

  Table table_;
  std::array<Table::Slot*, most_keys> filled_;
  Sorter sorter_;  // takes what the table cannot hold
  bool overflowed_ = false;
  Bytes buffer_;
  Bag first_;  // not yet counted
  Bag bag_;
};

}  // namespace rankfold
