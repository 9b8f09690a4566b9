#pragma once

#include "rankfold/encoding/public/storable.h"
#include "rankfold/engine/engine.h"
#include "rankfold/engine/key_table.h"

namespace rankfold::detail {

// Tells of most repeated keys that they are, so that they need not be sorted. When it is full it
// forgets them all.
class SeenKeys : Immovable {
 public:
  explicit SeenKeys(Engine& engine)
      : memory_(std::min(engine.pool.share(shares::seen_keys), 256 * mib)),
        table_(engine.pool, 0, 1024) {}

  bool may_be_new(std::string_view text) {
    const bool is_short = text.size() <= PackedKey::longest_inline;
    const PackedKey key =
        is_short ? PackedKey::of_short(text)
                 : PackedKey::of_long(text, copy_.room(text.size() + PackedKey::copy_header));
    auto& slot = table_.probe().find(key, table_.probe().home_of(key));
    if (!slot.key.empty()) return false;
    if (text.size() < memory_ / 8) table_.fill(slot, key, {});
    if (!table_.has_room_for(1) && table_.bytes() + 2 * table_.slot_bytes() <= memory_)
      table_.grow();
    if (!table_.has_room_for(1) || table_.bytes() > memory_ / 4 * 3) table_.clear();
    return true;
  }

 private:
  std::size_t memory_;
  KeyTable<Nothing> table_;
  Bytes copy_;
};

}  // namespace rankfold::detail
