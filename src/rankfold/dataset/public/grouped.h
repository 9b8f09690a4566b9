#pragma once

#include <functional>
#include <iterator>
#include <memory>

#include "rankfold/base/require.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/dataset/emit.h"
#include "rankfold/dataset/group_cursor.h"
#include "rankfold/dataset/stage_kind.h"
#include "rankfold/encoding/public/storable.h"
#include "rankfold/engine/pairs.h"
#include "rankfold/engine/sort/sample_sort.h"

namespace rankfold {

template <class K, class V>
class Dataset;

template <class K>
struct Grouping {
  bool sort_values = false;  // else they keep input order
  // Numbers a key's partition. One rank reduces a whole partition, and the result is in order of
  // partition, then key. Without it, ranks take ranges of keys.
  std::function<std::uint32_t(const K&)> partition = nullptr;
};

// One key's values, for a single range-for. They are streamed, so there may be any number.
template <class K, class V>
class Values : Immovable {
 public:
  struct Iterator {
    using value_type = V;
    using difference_type = std::ptrdiff_t;
    Values* values;

    const V& operator*() const { return values->value_; }
    Iterator& operator++() {
      values->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !values->cursor_.in_group(); }
  };

  Values(detail::GroupCursor<K>& cursor, bool in_key, V& value)
      : cursor_(cursor), in_key_(in_key), value_(value) {}

  Iterator begin() {
    if (advanced_)
      throw Error(
          "a reducer can go through its values only once; copy them if it needs them again");
    decode();
    return {this};
  }
  std::default_sentinel_t end() const { return {}; }

 private:
  void advance() {
    detail::require(cursor_.in_group(), "there is another value");
    advanced_ = true;
    cursor_.advance();
    if (cursor_.in_group()) decode();
  }
  void decode() {
    if (in_key_) {
      detail::KeyReader(cursor_.rest_of_key().data()).visit(value_);
    } else {
      detail::decode_value(cursor_.record().value, value_);
    }
  }

  detail::GroupCursor<K>& cursor_;
  bool in_key_;
  bool advanced_ = false;
  V& value_;
};

namespace detail {

// Gives pairs the keys by which they sort for a reducer: the partition if any, the key, and then
// the value if values are sorted, or else the segment. Sorting is stable, so that gives input
// order.
template <class K, class V>
class GroupKeys {
 public:
  // Saved pairs come back in other segments, so those numbers must have a fixed width.
  GroupKeys(LocalPairs& out, const Grouping<K>& grouping, bool may_be_saved)
      : out_(out), grouping_(grouping), may_be_saved_(may_be_saved) {}

  template <class Key, class Value>
  void add(const Key& key, const Value& value) {
    key_.clear();
    if (grouping_.partition)
      append_big_endian(key_, grouping_.partition(converted<K>(key)), partition_bytes);
    append_key<K>(key_, key);
    if (grouping_.sort_values) {
      append_key<V>(key_, value);
      return out_.add_raw(key_.view(), "");
    }
    may_be_saved_ ? append_big_endian(key_, out_.segment(), sizeof(std::uint32_t))
                  : append_key<std::uint32_t>(key_, out_.segment());
    out_.add<V>(key_.view(), value);
  }

 private:
  LocalPairs& out_;
  const Grouping<K>& grouping_;
  bool may_be_saved_;
  Bytes key_;
};

}  // namespace detail

// Pairs on their way to a reducer.
template <class K, class V>
class [[nodiscard]] Grouped {
 public:
  Grouped(Grouped&&) noexcept = default;
  Grouped& operator=(Grouped&&) noexcept = default;
  ~Grouped() = default;

  // Collective. Calls `reducer(key, values, emit)` for each key, and keeps what it emits in order.
  template <class K2, class V2 = Nothing, class Reducer>
  Dataset<K2, V2> reduce(Reducer reducer) && {
    using namespace detail;
    require(pairs_ != nullptr, "the groups have not been reduced before");
    std::shared_ptr<Pairs> pairs = std::move(pairs_);
    Engine& engine = pairs->engine();
    const auto operation = engine.comm.agreement().operation("reduce()");
    return Dataset<K2, V2>(run_stage(engine, stage_of<K2, V2>("reduce"), [&](StageRun&) {
      return StageResult{reduced<K2, V2>(std::move(pairs), reducer)};
    }));
  }

 private:
  template <class Self, class... Items>
  friend class Stage;

  Grouped(std::shared_ptr<detail::Pairs> pairs, Grouping<K> grouping)
      : pairs_(std::move(pairs)), grouping_(std::move(grouping)) {}

  template <class K2, class V2, class Reducer>
  auto reduced(std::shared_ptr<detail::Pairs> pairs, Reducer& reducer) const {
    using namespace detail;
    Engine& engine = pairs->engine();
    const Phase phase(engine.report, "reduce");
    const bool partitioned = grouping_.partition != nullptr;
    const auto by_key = [](std::string_view sort_key) {
      KeyReader reader(sort_key.data());
      K key{};
      reader.visit(key);
      return Together{static_cast<std::size_t>(reader.position() - sort_key.data())};
    };
    const auto sorter = partitioned ? sort_by_partition(pairs->own(Order::any), engine.comm.ranks())
                                    : sample_sort(pairs->own(Order::any), by_key);
    pairs.reset();
    auto out = std::make_unique<LocalPairs>(engine);
    if (!partitioned) out->start_own_segment();
    Bytes key_buffer;
    auto emit = make_emit<K2, V2>(*out, key_buffer);
    const auto local = engine.comm.agreement().forbid_collectives();
    V value{};
    for (GroupCursor<K> cursor(*sorter, partitioned ? partition_bytes : 0); cursor.next_group();) {
      if (partitioned) {
        const std::uint32_t partition = partition_of(cursor.record().key);
        if (out->segments().empty() || out->segment() != partition) out->start_segment(partition);
      }
      Values<K, V> values(cursor, grouping_.sort_values, value);
      call_with_emit(reducer, cursor.key(), values, emit);
    }
    return out;
  }

  std::shared_ptr<detail::Pairs> pairs_;
  Grouping<K> grouping_;
};

}  // namespace rankfold
