#pragma once

#include "rankfold/mapreduce/dataset.h"

namespace rankfold {

// Collective. Replaces each pair's key by what `dictionary` has for it, and keeps the pairs in order.
// Pairs whose key it lacks are dropped. The dictionary's keys must differ. A small one is copied to
// every rank; a large one is joined, which gives the same result.
template <Storable K, Storable V, Storable W>
Dataset<W, V> translate(const Dataset<K, V>& pairs, const Dataset<K, W>& dictionary) {
  Engine& engine = pairs.engine();
  constexpr std::size_t bytes_per_entry = 6 * sizeof(typename KeyTable<W>::Slot);
  if (4 * dictionary.bytes() + bytes_per_entry * dictionary.size() > std::min(engine.pool.capacity() / 3, gib)) {
    using Placed = std::pair<V, std::uint64_t>;
    using Joined = std::pair<Placed, W>;
    return pairs.with_positions().join(dictionary)
        .sort_by([](const K&, const Joined& joined) { return joined.first.second; })
        .template map<W, V>([](const K&, const Joined& joined, auto& emit) { emit(joined.second, joined.first.first); });
  }
  const Phase phase(engine.report, "translate");
  constexpr std::size_t batch_size = 256;
  KeyTable<W> table(engine.pool, 0, std::bit_ceil(2 * dictionary.size() + 8));
  KeyBatch<batch_size> keys;
  std::array<std::string, batch_size> values;
  const auto for_each_slot = [&](auto scan, auto visit) {
    const auto flush = [&] { keys.look_up(table, [&](std::size_t i, const PackedKey& key, auto& slot) { visit(key, values[i], slot); }); };
    scan([&](const Record& record) {
      values[keys.push(record.key, flush)] = record.value;
      if (keys.size() == batch_size || record.value.size() > kib) flush();
    }, flush);
    flush();
  };

  std::string own;
  Listener nobody;
  dictionary.records(Order::any).scan(Spool::Reader::keep, nobody, [&](const Record& record) { own += record.whole; });
  for (const std::string& of_rank : engine.comm.all_gather(own)) {
    for_each_slot([&](auto add, auto) { for_each_record(of_rank, add); },
                  [&](const PackedKey& key, std::string_view value, auto& slot) { table.fill(slot, key, decode_value<W>(value)); });
  }

  auto out = std::make_unique<Records>(engine);
  Bytes key_buffer;
  for_each_slot([&](auto add, auto flush) {
    OnSegment listener([&](std::uint32_t number) {
      flush();
      out->start_segment(number);
    });
    pairs.records(Order::needed).scan(Spool::Reader::keep, listener, add);
  }, [&](const PackedKey&, std::string_view value, auto& slot) {
    if (!slot.key.empty()) out->add_raw(encode_key<W>(key_buffer, slot.value), value);
  });
  return Dataset<W, V>::in_order(std::move(out));
}

}  // namespace rankfold
