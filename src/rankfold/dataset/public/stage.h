#pragma once

#include <functional>
#include <memory>

#include "rankfold/dataset/public/emit.h"
#include "rankfold/dataset/public/grouped.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/hash_reducer.h"
#include "rankfold/engine/shuffle.h"

namespace rankfold {

enum class Combining { in_mapper, none };

// Whether a pass must see the items in their order.
enum class Order { needed, any };

// Sends each pair to the rank that its key's hash chooses.
template <class V>
struct ToRanks {
  Shuffle* shuffle;
  std::size_t ranks;

  std::size_t choose(const PackedKey& key) const { return scale_hash(key.spread(0), ranks); }
  void send(std::size_t rank, const PackedKey& key, const V& value) const {
    shuffle->add(rank, [&](Bytes& out) { append_record<V>(out, key.view(), value); });
  }
};

// What can be done with a source or a dataset, whose items are passed to a mapper as `Items...`.
// Every operation is collective and runs at once. `Self` has engine(),
// for_each(Order, Listener&, visit), and conclude(), which follows a pass and may be collective.
template <class Self, class... Items>
class Stage {
 public:
  // The pairs that `mapper` emits, in input order.
  template <Storable K, Storable V = Nothing, Emits<K, V, const Items&...> Mapper>
  Dataset<K, V> map(Mapper mapper) const {
    auto out = std::make_unique<Records>(engine());
    Bytes key_buffer;
    run<K, V>(mapper, Order::needed, *out, [&](const auto& key, const auto& value) {
      out->template add<V>(encode_key<K>(key_buffer, key), value);
    });
    self().conclude();
    return Dataset<K, V>::in_order(std::move(out));
  }

  // One pair for each key, in key order. `combine` must be exactly associative and commutative.
  template <Storable K, Storable V = Nothing, Emits<K, V, const Items&...> Mapper,
            Combiner<V> Combine>
  Dataset<K, V> map_reduce(Mapper mapper, Combine combine,
                           Combining combining = Combining::in_mapper) const {
    static_assert(
        !std::is_floating_point_v<V> ||
            !(is_instance<Combine, std::plus> || is_instance<Combine, std::multiplies>),
        "floating-point arithmetic depends on the order; use rankfold::ExactSum as the value");
    HashReducer<V, Combine> reducer(engine(), combine);
    Shuffle shuffle(engine(), [&](std::string_view records) { reducer.receive(records); });
    {
      CombineTable<V, Combine, ToRanks<V>> table(engine(), combine,
                                                 {engine().pool.capacity() / 3, 0, true},
                                                 {&shuffle, engine().comm.ranks()});
      if (combining == Combining::none) table.let_all_pass();
      Bytes key_buffer;
      run<K, V>(
          mapper, Order::any,
          shuffle, [&](const auto& key, auto&& value) __attribute__((always_inline)) {
            table.add(encode_key<K>(key_buffer, key),
                      static_cast<V>(std::forward<decltype(value)>(value)));
          });
      table.flush();
    }
    const Phase phase(engine().report, "reduce");
    shuffle.finish();
    self().conclude();
    auto out = std::make_unique<Records>(engine());
    out->start_own_segment();
    reducer.finish(*out);
    return Dataset<K, V>::in_key_order_later(std::move(out));
  }

  // The different keys that `mapper` emits, in order.
  template <Storable K, Emits<K, Nothing, const Items&...> Mapper>
  Dataset<K, Nothing> distinct(Mapper mapper) const {
    return map_reduce<K, Nothing>(mapper, [](Nothing, Nothing) { return Nothing{}; });
  }

  // Brings each key's values together for Grouped::reduce.
  template <Storable K, Storable V = Nothing, Emits<K, V, const Items&...> Mapper>
  Grouped<K, V> group(Mapper mapper, Grouping<K> grouping = {}) const {
    Grouped<K, V> grouped(engine(), grouping);
    run<K, V>(mapper, grouping.sort_values ? Order::any : Order::needed, grouped.listener(),
              [&](const auto& key, const auto& value) { grouped.add(key, value); });
    self().conclude();
    return grouped;
  }

 private:
  const Self& self() const { return static_cast<const Self&>(*this); }
  Engine& engine() const { return self().engine(); }

  template <class K, class V, class Mapper, class Sink>
  void run(Mapper& mapper, Order order, Listener& listener, Sink sink) const {
    const Phase phase(engine().report, "map");
    auto emit = make_emit<K, V>(engine().report, sink);
    self().for_each(order, listener, [&](const Items&... items) { mapper(items..., emit); });
  }
};

// Input that has not been read yet. Each operation on it makes one pass over the files.
template <class Item>
class Source : public Stage<Source<Item>, Item> {
 public:
  using Visit = FunctionRef<void(const Item&)>;
  using Read = std::function<void(Listener&, Visit)>;

  Source(
      Engine& engine, Read read, std::function<void()> conclude = [] {})
      : engine_(&engine), read_(std::move(read)), conclude_(std::move(conclude)) {}

  Engine& engine() const { return *engine_; }
  void for_each(Order /*order*/, Listener& listener, Visit visit) const { read_(listener, visit); }
  void conclude() const { conclude_(); }

  // Collective. Visits this rank's items.
  void for_each(Visit visit) const {
    Listener nobody;
    read_(nobody, visit);
    conclude_();
  }

 private:
  Engine* engine_;
  Read read_;
  std::function<void()> conclude_;
};

}  // namespace rankfold
