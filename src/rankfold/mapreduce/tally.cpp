#include "rankfold/mapreduce/tally.h"

namespace rankfold {
namespace {

constexpr std::size_t bag_bytes = 128 * kib;

}  // namespace

Tally::Tally(Engine& engine)
    : table_(engine.pool, 4, 2 * most_keys), sorter_(engine, engine.pool.capacity() / 5) {}

void Tally::add_long(std::string_view text, std::uint64_t count) {
  add(PackedKey::of_long(text, buffer_.room(PackedKey::copy_header + text.size())), count);
  if (table_.bytes() > table_.slot_bytes() + bag_bytes) overflow();
}

void Tally::add(const Bag& bag) {
  count_first();
  first_ = bag;
}

void Tally::count_first() {
  first_.for_each([this](std::string_view text, std::uint64_t count) { add(text, count); });
  first_.clear();
}

void Tally::overflow() {
  for (const Table::Slot* slot : std::span(filled_).first(table_.size())) {
    std::array<char, longest_varint + 16> value{};
    sorter_.add(slot->key.view(), {value.data(), put_varint(value.data(), slot->value)});
  }
  table_.clear();
  overflowed_ = true;
}

void Tally::drain(std::uint64_t least, FunctionRef<void(const Bag&)> visit) {
  if (least <= 1 && table_.size() == 0 && !overflowed_) {
    visit(first_);
    return first_.clear();
  }
  count_first();
  bag_.clear();
  if (overflowed_) {
    overflow();
    overflowed_ = false;
    Record record;
    for (bool more = sorter_.next(record); more;) {
      const std::string text(record.key);
      std::uint64_t count = 0;
      for (; more && record.key == text; more = sorter_.next(record))
        count += decode_value<std::uint64_t>(record.value);
      if (bag_.bytes() >= bag_bytes) visit(std::exchange(bag_, {}));
      if (count >= least) bag_.add(text, count);
    }
  } else {
    const std::span filled = std::span(filled_).first(table_.size());
    for (const Table::Slot* slot : filled) {
      if (slot->value >= least) bag_.add(slot->key.view(), slot->value);
    }
    table_.clear(filled);
  }
  visit(bag_);
}

}  // namespace rankfold
