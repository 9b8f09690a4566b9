#pragma once

#include "rankfold/base/public/strings.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/encoding/encoded_pair.h"
#include "rankfold/encoding/key_codec.h"
#include "rankfold/streaming/tasks/task.h"

namespace rankfold::detail::streaming {

// Hadoop cuts a combiner's lines as it cuts a reducer's. In a secondary sort, their keys then have
// fewer fields than the mapper's.
inline bool combiner_narrows_keys(const Spec& spec) {
  if (!spec.combiner || spec.combiner->kind != Program::Kind::command) return false;
  const Protocol& mapped = spec.mapper.protocol;
  const Protocol& combined = spec.combiner->protocol;
  return !combined.prints_keys_only && mapped.output_separator == combined.output_separator &&
         mapped.key_fields > combined.key_fields;
}

// Map output as records to sort. The key has as few bytes as will do, since short keys sort
// fastest. The sort is stable, so values keep input order.
//
// | Part of the key | Bytes                                               |
// |-----------------|-----------------------------------------------------|
// | partition       | big-endian, as many as the number of reducers needs |
// | order           | the key or its sort fields, as key_codec.h says     |
// | map task        | big-endian, as many as the number of tasks needs    |
class PairFormat {
 public:
  struct Pair {
    std::string_view key;
    std::string_view value;
  };

  PairFormat(const Spec& spec, std::uint64_t map_tasks)
      : spec_(spec),
        partition_bytes_(bytes_for(spec.reducers)),
        task_bytes_(bytes_for(map_tasks)),
        sorts_items_(spec.combiner && spec.combiner->kind == Program::Kind::aggregate),
        keeps_key_(spec.comparator || spec.keys_keep_type || sorts_items_ ||
                   combiner_narrows_keys(spec)) {}

  std::uint32_t partition_for(std::string_view key) const {
    if (spec_.reducers == 1) return 0;
    return partition_of_hash(spec_.partitioner ? spec_.partitioner->hash(key) : java_hash(key, 1));
  }
  std::uint32_t partition_of_hash(std::uint32_t hash) const {
    return (hash & 0x7fffffff) % spec_.reducers;
  }

  void append(Bytes& out, std::uint32_t partition, std::uint64_t task, Pair pair) {
    if (!keeps_key_ && KeyWriter::is_plain(pair.key))
        [[likely]] {  // the same bytes, written in place
      const std::size_t order_size = partition_bytes_ + pair.key.size() + 1 + task_bytes_;
      char* to = put_varint(
          put_varint(out.room(2 * longest_varint + order_size + pair.value.size()), order_size),
          pair.value.size());
      to = copy_padded(put_big_endian(to, partition, partition_bytes_), pair.key);
      return out.end_at(copy_padded(put_big_endian(to, task, 1 + task_bytes_), pair.value));
    }
    append_in_order(out, partition, task, order_of(pair), pair);
  }

  // Bytes that sort as the pair should, within its partition. Valid until the next call.
  std::string_view order_of(Pair pair, std::optional<std::int64_t> number = std::nullopt) {
    order_.clear();
    if (spec_.comparator) {
      spec_.comparator->append_order(order_, pair.key);
    } else {
      if (spec_.keys_keep_type) KeyWriter(order_).visit(number);
      if (!number) KeyWriter(order_).visit(pair.key);
    }
    if (sorts_items_) {
      if (spec_.comparator) KeyWriter(order_).visit(pair.key);
      KeyWriter(order_).visit(aggregated_item(pair.key, pair.value));
    }
    return order_.view();
  }

  void append_in_order(Bytes& out, std::uint32_t partition, std::uint64_t task,
                       std::string_view order, Pair pair) {
    sort_key_.clear();
    append_big_endian(sort_key_, partition, partition_bytes_);
    sort_key_.append(order);
    append_big_endian(sort_key_, task, task_bytes_);
    if (keeps_key_) {
      append_pair<Both>(out, sort_key_.view(), Both(pair.key, pair.value));
    } else {
      append_raw_pair(out, sort_key_.view(), pair.value);
    }
  }

  std::uint32_t partition_of(const EncodedPair& record) const {
    std::uint32_t partition = 0;
    for (const char byte : record.key.substr(0, partition_bytes_))
      partition = partition << 8 | static_cast<unsigned char>(byte);
    return partition;
  }

  // Valid as long as the record, and until the next call.
  Pair pair_of(const EncodedPair& record) {
    if (keeps_key_) {
      const auto both = decode_value<Both>(record.value);
      return {both.first, both.second};
    }
    const std::string_view text =
        record.key.substr(partition_bytes_, record.key.size() - partition_bytes_ - task_bytes_ - 1);
    if (KeyWriter::is_plain(text)) return {text, record.value};
    KeyReader(text.data()).visit(key_);
    return {key_, record.value};
  }

 private:
  using Both = std::pair<std::string_view, std::string_view>;

  static std::size_t bytes_for(std::uint64_t count) {
    return count <= 1 ? 0 : static_cast<std::size_t>(std::bit_width(count - 1) + 7) / 8;
  }

  const Spec& spec_;
  std::size_t partition_bytes_;
  std::size_t task_bytes_;
  bool sorts_items_;
  bool keeps_key_;  // it cannot be read back from the order
  Bytes order_;
  Bytes sort_key_;
  std::string key_;
};

}  // namespace rankfold::detail::streaming
