#pragma once

// The reduce side of map_reduce: hash aggregation that falls back on recursive partitioning, as in
// a Grace hash join. It needs no sort, so its result is in hash order.

#include <memory>
#include <optional>
#include <vector>

#include "rankfold/base/public/sizes.h"
#include "rankfold/comm/agreement.h"
#include "rankfold/engine/combine_table.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

// Combines all the pairs that reach one rank. Once they overflow its table, they are split by hash
// into partitions, which may spill and are then reduced one at a time, in the same way.
template <class V, class Combine>
class HashReducer : Immovable {
 public:
  // Keys that arrive in the slot order of a table with the same seed would cluster. So a reducer
  // that is given an earlier one's result needs another `salt`.
  HashReducer(Engine& engine, Combine& combine, std::uint64_t salt)
      : engine_(engine),
        combine_(combine),
        salt_(salt * seed_step),
        shrink_at_(std::min(engine.pool.share(shares::partitions_before_shrinking), 64 * mib)) {
    open_table({engine.pool.share(shares::receiving_table), 1, true});
  }

  void receive(std::string_view records) {
    if (!partitions_.empty()) {
      split(records);
      return shrink_partitions();
    }
    for_each_pair(records, [this](const EncodedPair& record) { add(record); });
    if (partitions_.empty()) return;
    table_->flush();
    open_table({engine_.pool.share(shares::receiving_table), 5, false});
  }

  void finish(LocalPairs& out) {
    const auto local = engine_.comm.agreement().forbid_collectives();
    finish_table(out);
    if (!waiting_.empty()) open_table({engine_.pool.share(shares::reducing_table), 2, false});
    const auto first_level = static_cast<double>(waiting_.size());
    while (!waiting_.empty()) {
      engine_.report.progress().set_fraction(1 -
                                             static_cast<double>(waiting_.size()) / first_level);
      const WaitingPairs partition = std::move(waiting_.back());
      waiting_.pop_back();
      seed_ = partition.seed + seed_step;
      add_all(*partition.pairs);
      finish_table(out);
    }
  }

 private:
  struct SetAside {
    HashReducer* reducer;
    std::size_t choose(const PackedKey& key) const {
      return scale_hash(key.spread(reducer->seed_), reducer->fan_out_);
    }
    void send(std::size_t partition, const PackedKey& key, const V& value) const {
      reducer->set_aside(partition, key, value);
    }
  };
  using Table = CombineTable<V, Combine, SetAside>;
  struct WaitingPairs {
    std::unique_ptr<Spool> pairs;
    std::uint64_t seed;  // that chose it
  };

  void open_table(typename Table::CombineOptions options) {
    options.seed += salt_;
    table_.reset();
    table_ = std::make_unique<Table>(engine_, combine_, options, SetAside{this});
  }

  [[gnu::always_inline]] void add(const EncodedPair& record) {
    table_->add(record.key, decode_value<V>(record.value));
  }

  void add_all(Spool& pairs) {
    Spool::Reader reader(pairs, Spool::Reader::drain);
    std::size_t count = 0;
    for (EncodedPair record; reader.next(record); add(record)) {
      if (++count % 65536 == 0) engine_.comm.poll();
    }
  }

  // Combines the largest partition in place while that pays, so that memory and scratch space
  // follow the different keys and not the input.
  void shrink_partitions() {
    constexpr std::uint64_t least_gain = 6;
    std::uint64_t held = 0;
    for (const auto& partition : partitions_) held += partition->size();
    while (held >= shrink_at_) {
      auto& largest = *std::ranges::max_element(partitions_, {}, &Spool::size);
      const std::uint64_t before = largest->size();
      const auto full = std::move(largest);
      largest = std::make_unique<Spool>(engine_.pool);
      add_all(*full);
      table_->flush();
      held += largest->size() - before;
      if (least_gain * largest->size() >= before) shrink_at_ = held + held / 2;
    }
  }

  // In batches, so that no append waits for its key's hash.
  void split(std::string_view records) {
    std::array<std::pair<Spool*, std::size_t>, 128> batch;
    while (!records.empty()) {
      const char* at = records.data();
      std::size_t count = 0;
      for (; count < batch.size() && !records.empty(); ++count) {
        const EncodedPair record = pair_at(records.data());
        const std::size_t partition = scale_hash(PackedKey::spread_of(record.key, seed_), fan_out_);
        batch[count] = {partitions_[partition].get(), record.whole.size()};
        records.remove_prefix(record.whole.size());
      }
      for (const auto& [partition, size] : std::span(batch).first(count)) {
        partition->append({at, size});
        at += size;
      }
    }
  }

  void set_aside(std::size_t partition, const PackedKey& key, const V& value) {
    while (partitions_.size() < fan_out_)
      [[unlikely]] partitions_.push_back(std::make_unique<Spool>(engine_.pool));
    encoded_.clear();
    append_pair<V>(encoded_, key.view(), value);
    partitions_[partition]->append(encoded_.view());
  }

  void finish_table(LocalPairs& out) {
    table_->insert_pending();
    if (partitions_.empty()) {
      table_->drain([&](const PackedKey& key, const V& value) { out.add<V>(key.view(), value); });
      return;
    }
    table_->flush();
    for (auto& pairs : partitions_) {
      pairs->seal();
      if (pairs->size() > 0) waiting_.push_back({std::move(pairs), seed_});
    }
    partitions_.clear();
  }

  Engine& engine_;
  Combine& combine_;
  std::uint64_t salt_;
  std::size_t fan_out_ = std::clamp<std::size_t>(
      engine_.pool.share(shares::open_partitions) / engine_.pool.block_bytes(), 2, 128);
  std::uint64_t shrink_at_;
  std::unique_ptr<Table> table_;
  static constexpr std::uint64_t seed_step = 0x2545f4914f6cdd1d;
  std::uint64_t seed_ = seed_step;  // 0 chose the rank
  std::vector<std::unique_ptr<Spool>> partitions_;
  std::vector<WaitingPairs> waiting_;
  Bytes encoded_;
};

}  // namespace rankfold::detail
