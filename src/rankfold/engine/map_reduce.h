#pragma once

// map_reduce from end to end: combine, partition by hash, shuffle and reduce, all while the input
// is still being read.

#include "rankfold/engine/combiner.h"
#include "rankfold/engine/hash_reducer.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {

// Sends each pair to the rank that its key's hash chooses.
template <class V>
struct ToRanks {
  Shuffle* shuffle;
  std::size_t ranks;

  std::size_t choose(const PackedKey& key) const { return scale_hash(key.spread(0), ranks); }
  void send(std::size_t rank, const PackedKey& key, const V& value) const {
    shuffle->add(rank, [&](Bytes& out) { append_pair<V>(out, key.view(), value); });
  }
};

// Collective from construction through finish(). Combines pairs here, sends each key to one rank,
// and combines there.
template <class V, class Function>
class MapReduce : Immovable {
 public:
  MapReduce(Engine& engine, Function function, bool combines_locally)
      : engine_(engine),
        combine_(std::move(function)),
        combines_locally_(combines_locally),
        reducer_(std::in_place, engine, combine_, 0),
        shuffle_(engine, [this](std::string_view pairs) { reducer_->receive(pairs); }) {
    open_table();
  }

  using Table = CombineTable<V, Combiner<V, Function>, ToRanks<V>>;
  Table& table() { return **table_; }  // keeps its address through pause() and go_on_from()
  Observer& observer() { return shuffle_; }

  void finish_sending() {
    close_table();
    shuffle_.finish();
  }
  // This rank's keys, in hash order.
  std::unique_ptr<LocalPairs> finish() {
    auto out = std::make_unique<LocalPairs>(engine_);
    out->start_own_segment();
    reducer_->finish(*out);
    return out;
  }

  // The result so far, which go_on_from() must be given back, on any ranks.
  std::unique_ptr<LocalPairs> pause() {
    close_table();
    shuffle_.drain();
    return finish();
  }
  // `salt` must differ each time.
  void go_on_from(LocalPairs& so_far, std::uint64_t salt) {
    reducer_.emplace(engine_, combine_, salt);
    const std::size_t ranks = engine_.comm.ranks();
    Spool::Reader reader(so_far.seal(), Spool::Reader::drain);
    for (EncodedPair pair; reader.next(pair);) {
      shuffle_.add(scale_hash(PackedKey::spread_of(pair.key, 0), ranks),
                   [&](Bytes& out) { out.append(pair.whole); });
    }
    shuffle_.drain();
    open_table();
  }

 private:
  void open_table() {
    table_->emplace(engine_, combine_,
                    typename Table::CombineOptions{engine_.pool.share(shares::map_table), 0, true},
                    ToRanks<V>{&shuffle_, engine_.comm.ranks()});
    if (!combines_locally_) table().let_all_pass();
  }
  void close_table() {
    table().flush();
    table_->reset();
  }

  Engine& engine_;
  Combiner<V, Function> combine_;
  bool combines_locally_;
  std::optional<HashReducer<V, Combiner<V, Function>>> reducer_;
  Shuffle shuffle_;
  std::unique_ptr<std::optional<Table>> table_ = std::make_unique<std::optional<Table>>();
};

}  // namespace rankfold::detail
