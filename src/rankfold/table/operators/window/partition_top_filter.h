#pragma once

#include <vector>

#include "rankfold/columns/column.h"
#include "rankfold/engine/engine.h"
#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/key_table.h"

namespace rankfold::detail {

// Tells which rows could be among the first `count` of their partitions, by the first eight bytes
// of their order. It keeps the least of those for each partition, and forgets all when its memory
// is full.
class PartitionTopFilter : Immovable {
 public:
  static constexpr std::uint64_t most_count = 1000;

  PartitionTopFilter(Engine& engine, std::size_t count)
      : count_(count),
        memory_(std::min(engine.pool.share(shares::seen_keys), 256 * mib)),
        lease_(engine.pool),
        table_(engine.pool, 0, 4 * batch_size) {}

  std::vector<std::uint32_t> contenders(const Column& partitions, const Column& orders);

 private:
  static constexpr std::size_t batch_size = 256;
  struct Contenders {
    std::uint64_t worst;
    std::size_t heap;  // its place in `heaps_`
  };

  void make_room();

  std::size_t count_;
  std::size_t memory_;
  Lease lease_;
  KeyTable<Contenders> table_;
  KeyBatch<batch_size> waiting_;
  std::vector<std::uint64_t> heaps_;
};

}  // namespace rankfold::detail
