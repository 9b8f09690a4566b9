#pragma once

#include "rankfold/dataset/public/bag.h"
#include "rankfold/engine/key_table.h"
#include "rankfold/engine/sort/sorter.h"

namespace rankfold {

// Counts strings inside one call of a mapper or a reducer, any number within the budget.
class Tally {
 public:
  explicit Tally(detail::Engine& engine);

  [[gnu::always_inline]] void add(std::string_view text, std::uint64_t count = 1) {
    if (text.size() > detail::PackedKey::longest_inline) [[unlikely]]
      return add_long(text, count);
    Table::KeySlot*& next = filled_[table_.size()];
    next = &table_.find_or_fill(detail::PackedKey::of_short(text));
    next->value += count;
    if (table_.size() == most_keys) [[unlikely]]
      overflow();
  }

  // A lone bag that drain() gave is passed on without counting it again.
  void add(const Bag& bag);

  // Gives the strings counted at least `least` times, each once, in one bag or more, and starts
  // afresh. All in one bag come before all in the next in byte order; within a bag, in no order.
  void drain(std::uint64_t least, FunctionRef<void(const Bag&)> visit);

  // A combiner of bags, for a tally that holds nothing. It counts each time `total` has doubled,
  // so `total` may hold a string more than once.
  void merge(Bag& total, const Bag& more);

 private:
  using Table = detail::KeyTable<std::uint64_t>;
  static constexpr std::size_t most_keys = 2048;

  void add_long(std::string_view text, std::uint64_t count);
  void count_first();
  void overflow();

  detail::EngineRef engine_;
  Table table_;
  std::array<Table::KeySlot*, most_keys> filled_;
  detail::Sorter sorter_;  // takes what the table cannot hold
  bool overflowed_ = false;
  Bytes buffer_;
  Bag first_;  // not yet counted
  Bag bag_;
};

}  // namespace rankfold
