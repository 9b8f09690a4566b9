#pragma once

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
        reducer_(engine, combine_),
        shuffle_(engine, [this](std::string_view pairs) { reducer_.receive(pairs); }),
        table_(std::make_unique<Table>(
            engine, combine_, typename Table::Setup{engine.pool.share(shares::map_table), 0, true},
            ToRanks<V>{&shuffle_, engine.comm.ranks()})) {
    if (!combines_locally) table_->let_all_pass();
  }

  using Table = CombineTable<V, Combiner<V, Function>, ToRanks<V>>;
  Table& table() { return *table_; }
  Listener& listener() { return shuffle_; }

  void finish_sending() {
    table_->flush();
    table_.reset();
    shuffle_.finish();
  }
  // This rank's keys, in hash order.
  std::unique_ptr<LocalPairs> finish() {
    auto out = std::make_unique<LocalPairs>(engine_);
    out->start_own_segment();
    reducer_.finish(*out);
    return out;
  }

 private:
  Engine& engine_;
  Combiner<V, Function> combine_;
  HashReducer<V, Combiner<V, Function>> reducer_;
  Shuffle shuffle_;
  std::unique_ptr<Table> table_;
};

}  // namespace rankfold::detail
