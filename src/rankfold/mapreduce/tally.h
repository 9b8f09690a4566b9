#pragma once

#include "rankfold/mapreduce/sorter.h"

namespace rankfold {

// Counts strings inside one call of a mapper or a reducer, within the budget however many there are.
class Tally {
 public:
  explicit Tally(Engine& engine) : sorter_(engine, engine.pool.capacity() / 5) {}

  void add(std::string_view text, std::uint64_t count = 1) {
    std::array<char, longest_varint + 16> value;
    sorter_.add(text, {value.data(), put_varint(value.data(), count)});
  }

  // Calls `visit(text, count)` in byte order, and starts afresh.
  template <class Visit>
  void drain(Visit&& visit) {
    Record record;
    for (bool more = sorter_.next(record); more;) {
      text_.clear();
      text_.append(record.key);
      std::uint64_t count = 0;
      for (; more && record.key == text_.view(); more = sorter_.next(record)) count += decode_value<std::uint64_t>(record.value);
      visit(text_.view(), count);
    }
  }

 private:
  Sorter sorter_;
  Bytes text_;
};

}  // namespace rankfold
