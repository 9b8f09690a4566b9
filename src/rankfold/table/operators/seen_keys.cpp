#include "rankfold/table/operators/seen_keys.h"

namespace rankfold::detail {

std::vector<std::uint32_t> SeenKeys::rows_that_may_be_new(const Column& keys) {
  if (rows_to_pass_ > 0) {
    rows_to_pass_ -= std::min<std::uint64_t>(rows_to_pass_, keys.size());
    return all_rows(keys.size());
  }
  std::vector<std::uint32_t> rows;
  std::uint32_t next = 0;
  const auto look_up = [&] {
    looked_up_ += waiting_.size();
    waiting_.look_up(table_, [&](std::size_t /*position*/, const PackedKey& key, auto& slot) {
      const std::uint32_t row = next++;
      if (!slot.key.empty()) return;
      rows.push_back(row);
      if (key.view().size() < memory_ / 8) table_.fill(slot, key, {});
    });
    make_room();
  };
  for (const std::string_view key : keys.texts()) {
    if (waiting_.push(key, look_up) + 1 == batch_size) look_up();
  }
  look_up();
  return rows;
}

void SeenKeys::make_room() {
  constexpr std::size_t keys_before_judging = 1 << 17;
  if (table_.has_room_for(batch_size) && table_.bytes() <= memory_ / 4 * 3) return;
  const std::uint64_t repeats = looked_up_ - table_.size();
  const bool pays = 4 * repeats > looked_up_;
  // Among n draws from k keys, about n * n / 2k are repeats. So a few show whether all would fit.
  const bool will_pay = looked_up_ / (2 * repeats + 1) * table_.bytes() < memory_ / 4;
  if (!table_.has_room_for(batch_size) && table_.bytes() + 2 * table_.slot_bytes() <= memory_ &&
      (pays || will_pay || table_.size() < keys_before_judging / 2))
    return table_.grow();
  if (!pays) rows_to_pass_ = 32 * looked_up_;
  table_.clear();
  looked_up_ = 0;
}

}  // namespace rankfold::detail
