#include "rankfold/dataset/public/tally.h"

#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/memory/shares.h"

namespace rankfold {

using namespace detail;

namespace {

constexpr std::size_t bag_bytes = 128 * kib;

}  // namespace

Tally::Tally(Engine& engine)
    : engine_(engine),
      table_(engine.pool, 4, 2 * most_keys),
      sorter_(engine, engine.pool.share(shares::tally)) {}

void Tally::add_long(std::string_view text, std::uint64_t count) {
  const auto key = PackedKey::of_long(text, buffer_.room(PackedKey::copy_header + text.size()));
  const auto probe = table_.probe();
  Table::KeySlot& slot = probe.find(key, probe.home_of(key));
  filled_[table_.size()] = &slot;
  if (slot.key.empty()) table_.fill(slot, key, 0);
  slot.value += count;
  if (table_.size() == most_keys || table_.bytes() > table_.slot_bytes() + bag_bytes) overflow();
}

void Tally::add(const Bag& bag) {
  count_first();
  first_.add(bag);
  first_.counted_bytes_ = bag.counted_bytes_;
}

void Tally::merge(Bag& total, const Bag& more) {
  total.add(more);
  if (total.bytes() < 2 * total.counted_bytes_ + 512) return;
  add(total);
  total.clear();
  drain(1, [&](const Bag& part) { total.add(part); });
  total.counted_bytes_ = total.bytes();
}

void Tally::count_first() {
  first_.for_each([this](std::string_view text, std::uint64_t count) { add(text, count); });
  first_.clear();
}

void Tally::overflow() {
  engine_->comm.poll();
  for (const Table::KeySlot* slot : std::span(filled_).first(table_.size())) {
    std::array<char, longest_varint + 16> value{};
    sorter_.add(slot->key.view(), {value.data(), put_varint(value.data(), slot->value)});
  }
  table_.clear();
  overflowed_ = true;
}

void Tally::drain(std::uint64_t least, FunctionRef<void(const Bag&)> visit) {
  if (least <= 1 && table_.size() == 0 && !overflowed_ && first_.counted_bytes_ == first_.bytes()) {
    visit(first_);
    return first_.clear();
  }
  count_first();
  const auto give = [&] {
    bag_.counted_bytes_ = bag_.bytes();
    visit(bag_);
    bag_.clear();
  };
  if (overflowed_) {
    overflow();
    overflowed_ = false;
    EncodedPair record;
    for (bool more = sorter_.next(record); more;) {
      const std::string text(record.key);
      std::uint64_t count = 0;
      for (; more && record.key == text; more = sorter_.next(record))
        count += decode_value<std::uint64_t>(record.value);
      if (bag_.bytes() >= bag_bytes) give();
      if (count >= least) bag_.add(text, count);
    }
  } else {
    const std::span filled = std::span(filled_).first(table_.size());
    for (const Table::KeySlot* slot : filled) {
      if (slot->value >= least) bag_.add(slot->key.view(), slot->value);
    }
    table_.clear(filled);
  }
  give();
}

}  // namespace rankfold
