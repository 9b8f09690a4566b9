// Partitions a map task's pairs, runs the combiner on them, and gives them to the shuffle.

#include "rankfold/streaming/io/map_output.h"

#include <fmt/format.h>

#include "rankfold/streaming/io/sorted_pairs.h"

namespace rankfold::detail::streaming {

template <class Write>
void MapOutput::send(std::uint32_t partition, Write&& write) {
  if (!held_) return target_.shuffle.add(partition % ranks_, write);
  encoded_.clear();
  write(encoded_);
  task_.context.engine.check_pair_size(encoded_.size());
  held_->append(encoded_.view());
}

// A combiner's pairs stay in the partition that it was given.
class MapOutput::Combined final : public PairSink {
 public:
  Combined(MapOutput& output, std::uint32_t partition)
      : output_(output), partition_(partition), narrowed_(combiner_narrows_keys(output.spec_)) {}

  void add(std::string_view key, std::string_view value) override {
    PairFormat& format = output_.target_.format;
    output_.send(partition_, [&](Bytes& out) {
      narrowed_ ? format.append_in_order(out, partition_, output_.number_, wide_order(key, value),
                                         {key, value})
                : format.append(out, partition_, output_.number_, {key, value});
    });
  }

 private:
  // A line sorts by as many fields as the mapper's key had, so that a secondary sort holds across
  // tasks. The combiner may have changed or dropped those fields; then its own order stands.
  std::string_view wide_order(std::string_view key, std::string_view value) {
    const Protocol& mapped = output_.spec_.mapper.protocol;
    std::size_t fields = output_.spec_.combiner->protocol.key_fields;
    wide_key_ = key;
    for (std::string_view rest = value; fields < mapped.key_fields && !rest.empty(); ++fields)
      (wide_key_ += mapped.output_separator) += take_until(rest, mapped.output_separator);
    const std::string_view order = output_.target_.format.order_of({wide_key_, value});
    const bool follows = key == last_key_ || fields < mapped.key_fields;
    if (!follows || order > last_order_) last_order_ = order;
    last_key_ = key;
    return last_order_;
  }

  MapOutput& output_;
  std::uint32_t partition_;
  bool narrowed_;
  std::string wide_key_;
  std::string last_key_;
  std::string last_order_;
};

MapOutput::MapOutput(ShuffleTarget& target, TaskAttempt& task, std::uint64_t number,
                     bool holds_back)
    : target_(target),
      task_(task),
      spec_(task.context.spec),
      number_(number),
      ranks_(static_cast<std::uint32_t>(task.context.engine.comm.size())) {
  if (!holds_back) return;
  held_.emplace(task.context.engine.pool);
  for (EncodedPair left_by_a_failure; target.uncombined.next(left_by_a_failure);) {
  }
}

void MapOutput::add(std::string_view key, std::string_view value) {
  ++emitted_;
  const std::uint32_t partition = target_.format.partition_for(key);
  const auto write = [&](Bytes& out) {
    target_.format.append(out, partition, number_, {key, value});
  };
  if (!spec_.combiner) return send(partition, write);
  encoded_.clear();
  write(encoded_);
  target_.uncombined.add_all(encoded_.view());
}

void MapOutput::add_numbered(std::int64_t key, std::string_view value) {
  if (!spec_.keys_keep_type) return PairSink::add_numbered(key, value);
  ++emitted_;
  PairFormat& format = target_.format;
  const fmt::format_int digits(key);
  const PairFormat::Pair pair{{digits.data(), digits.size()}, value};
  const std::uint32_t partition = spec_.partitioner
                                      ? format.partition_for(pair.key)
                                      : format.partition_of_hash(static_cast<std::uint32_t>(key));
  send(partition, [&](Bytes& out) {
    format.append_in_order(out, partition, number_, format.order_of(pair, key), pair);
  });
}

void MapOutput::combine() {
  for (SortedPairs pairs(target_.uncombined, {spec_, target_.map_tasks});
       const auto partition = pairs.partition();) {
    Combined combined(*this, *partition);
    const auto combiner = TaskStep::start(task_, *spec_.combiner, combined);
    pairs.take_records(*partition, [&](const EncodedPair& record) {
      const auto pair = pairs.pair_of(record);
      combiner->add(pair.key, pair.value);
    });
    combiner->finish();
  }
}

void MapOutput::finish() {
  if (spec_.combiner) combine();
  task_.context.engine.report.counter("pairs_emitted") += emitted_;
  if (!held_) return;
  Spool::Reader reader(*held_, Spool::Reader::drain);
  for (EncodedPair record; reader.next(record);)
    target_.shuffle.add(target_.format.partition_of(record) % ranks_,
                        [&](Bytes& out) { out.append(record.whole); });
}

}  // namespace rankfold::detail::streaming
