#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rankfold/mapreduce/combine_table.h"
#include "rankfold/mapreduce/records.h"

namespace rankfold {

// Combines all the pairs that reach one rank. What its table cannot hold is split by hash into
// partitions, which may spill and are then reduced one at a time, in the same way.
template <class V, Combiner<V> Combine>
class HashReducer : Immovable {
 public:
  HashReducer(Engine& engine, Combine combine) : engine_(engine), combine_(std::move(combine)) {
    open_table(true);
  }

  void receive(std::string_view records) {
    for_each_record(records, [this](const Record& record) {
      if (table_->lets_pass(1)) {
        partition_for(PackedKey::spread_of(record.key, seed_)).append(record.whole);
      } else {
        table_->add(record.key, decode_value<V>(record.value));
      }
    });
  }

  void finish(Records& out) {
    finish_table(out);
    if (!waiting_.empty()) open_table(false);
    const auto first_level = static_cast<double>(waiting_.size());
    while (!waiting_.empty()) {
      engine_.report.progress().set_fraction(1 -
                                             static_cast<double>(waiting_.size()) / first_level);
      const Partition partition = std::move(waiting_.back());
      waiting_.pop_back();
      seed_ = partition.seed + seed_step;
      Spool::Reader reader(*partition.pairs, Spool::Reader::drain);
      std::size_t count = 0;
      for (Record record; reader.next(record);) {
        table_->add(record.key, decode_value<V>(record.value));
        if (++count % 65536 == 0) engine_.comm.poll();
      }
      finish_table(out);
    }
  }

 private:
  struct SetAside {
    HashReducer* reducer;
    void operator()(const PackedKey& key, const V& value) const { reducer->set_aside(key, value); }
  };
  using Table = CombineTable<V, Combine, SetAside>;
  struct Partition {
    std::unique_ptr<Spool> pairs;
    std::uint64_t seed;  // that chose it
  };

  void open_table(bool first) {
    const typename Table::Setup setup{engine_.pool.capacity() / (first ? 6 : 2), first ? 1U : 2U,
                                      first};
    table_.reset();
    table_ = std::make_unique<Table>(engine_, combine_, setup, SetAside{this});
  }

  [[gnu::noinline]] void open_partitions() {
    Pool& pool = engine_.pool;
    partitions_.resize(std::clamp<std::size_t>(pool.capacity() / 6 / pool.block_bytes(), 2, 128));
    for (auto& partition : partitions_) partition = std::make_unique<Spool>(pool);
  }

  Spool& partition_for(std::uint64_t hash) {
    if (partitions_.empty()) [[unlikely]]
      open_partitions();
    return *partitions_[scale_hash(hash, partitions_.size())];
  }

  void set_aside(const PackedKey& key, const V& value) {
    encoded_.clear();
    append_record<V>(encoded_, key.view(), value);
    partition_for(key.spread(seed_)).append(encoded_.view());
  }

  void finish_table(Records& out) {
    table_->settle();
    if (partitions_.empty()) {
      table_->drain([&](const PackedKey& key, const V& value) { out.add<V>(key.view(), value); });
      return;
    }
    table_->drain(SetAside{this});
    for (auto& pairs : partitions_) {
      pairs->seal();
      if (pairs->size() > 0) waiting_.push_back({std::move(pairs), seed_});
    }
    partitions_.clear();
  }

  Engine& engine_;
  Combine combine_;
  std::unique_ptr<Table> table_;
  static constexpr std::uint64_t seed_step = 0x2545f4914f6cdd1d;
  std::uint64_t seed_ = seed_step;  // 0 chose the rank
  std::vector<std::unique_ptr<Spool>> partitions_;
  std::vector<Partition> waiting_;
  Bytes encoded_;
};

}  // namespace rankfold
