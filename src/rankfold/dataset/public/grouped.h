#pragma once

#include <functional>
#include <iterator>
#include <memory>

#include "rankfold/dataset/public/emit.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/engine/sample_sort.h"

namespace rankfold {

template <Storable K, Storable V>
class Dataset;

template <class K>
struct Grouping {
  bool sort_values = false;  // else they keep input order
  // Numbers a key's partition. One rank reduces a whole partition, and the result is in order of
  // partition, then key. Without it, ranks take ranges of keys.
  std::function<std::uint32_t(const K&)> partition = nullptr;
};

// Steps through sorted records whose keys start with a K.
template <class K>
class GroupCursor : Immovable {
 public:
  GroupCursor(Sorter& sorter, std::size_t key_start)
      : sorter_(sorter), key_start_(key_start), more_(sorter.next(record_)) {}

  bool next_group() {
    while (in_group_) advance();
    if (!more_) return false;
    KeyReader reader(record_.key.data() + key_start_);
    reader.visit(key_);
    prefix_.assign(record_.key.data(), reader.position());
    return in_group_ = true;
  }
  void advance() {
    more_ = sorter_.next(record_);
    in_group_ = more_ && record_.key.starts_with(prefix_);
  }
  bool in_group() const { return in_group_; }
  const K& key() const { return key_; }
  const Record& record() const { return record_; }
  std::string_view rest_of_key() const { return record_.key.substr(prefix_.size()); }

 private:
  Sorter& sorter_;
  std::size_t key_start_;
  Record record_;
  bool more_;
  bool in_group_ = false;
  K key_{};
  std::string prefix_;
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
      values->cursor_.advance();
      values->decode();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !values->cursor_.in_group(); }
  };

  Values(GroupCursor<K>& cursor, bool in_key) : cursor_(cursor), in_key_(in_key) {}
  Iterator begin() {
    decode();
    return {this};
  }
  std::default_sentinel_t end() const { return {}; }

 private:
  void decode() {
    if (!cursor_.in_group()) return;
    if (in_key_) {
      KeyReader(cursor_.rest_of_key().data()).visit(value_);
    } else {
      decode_value(cursor_.record().value, value_);
    }
  }

  GroupCursor<K>& cursor_;
  bool in_key_;
  V value_{};
};

// Pairs on their way to a reducer. A record's key is the partition if any, the key, and then the
// value if values are sorted, or else the segment: sorting is stable, so that gives input order.
template <class K, class V>
class [[nodiscard]] Grouped {
 public:
  Grouped(Engine& engine, Grouping<K> grouping)
      : grouping_(std::move(grouping)), records_(std::make_unique<Records>(engine)) {}

  // Collective. Calls `reducer(key, values, emit)` for each key, and keeps what it emits in order.
  template <Storable K2, Storable V2 = Nothing, Emits<K2, V2, const K&, Values<K, V>&> Reducer>
  Dataset<K2, V2> reduce(Reducer reducer) && {
    Engine& engine = records_->engine();
    const Phase phase(engine.report, "reduce");
    const bool partitioned = grouping_.partition != nullptr;
    const auto sorter = partitioned ? sort_by_partition(*records_) : sample_sort(*records_);
    auto out = std::make_unique<Records>(engine);
    if (!partitioned) out->start_own_segment();
    Bytes key_buffer;
    auto emit = make_emit<K2, V2>(engine.report, [&](const auto& key, const auto& value) {
      out->template add<V2>(encode_key<K2>(key_buffer, key), value);
    });
    GroupCursor<K> cursor(*sorter, partitioned ? partition_bytes : 0);
    Values<K, V> values(cursor, grouping_.sort_values);
    while (cursor.next_group()) {
      if (partitioned) {
        const std::uint32_t partition = partition_of(cursor.record().key);
        if (out->segments().empty() || out->segment() != partition) out->start_segment(partition);
      }
      reducer(cursor.key(), values, emit);
    }
    return Dataset<K2, V2>::in_order(std::move(out));
  }

 private:
  template <class Self, class... Items>
  friend class Stage;

  Listener& listener() { return *records_; }

  template <class Key, class Value>
  void add(const Key& key, const Value& value) {
    key_.clear();
    if (grouping_.partition)
      append_big_endian(key_, grouping_.partition(static_cast<K>(key)), partition_bytes);
    append_key<K>(key_, key);
    const std::size_t group_bytes = key_.size();
    if (grouping_.sort_values) {
      append_key<V>(key_, value);
      records_->add_raw(key_.view(), "", group_bytes);
    } else {
      append_key<std::uint32_t>(key_, records_->segment());
      records_->add<V>(key_.view(), value, group_bytes);
    }
  }

  Grouping<K> grouping_;
  std::unique_ptr<Records> records_;
  Bytes key_;
};

}  // namespace rankfold
