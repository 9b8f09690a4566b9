#pragma once

#include <deque>

#include "rankfold/engine/join_index.h"

namespace rankfold::detail {

// A Grace hash join across ranks. Both sides go to the rank of their key's hash, and there into
// partitions that spill. A pair that is on that rank already, as after a join by the same key, is
// not sent. The result has no order.
class PartitionedJoin : Immovable {
 public:
  // Some left pairs, and the right ones that they may match. Where one key has more right pairs
  // than fit, those come in several steps, each with the same left pairs.
  struct JoinPart {
    Spool& left;
    std::uint64_t left_count;
    const JoinIndex& right;
    bool is_first;
    bool is_last;
  };

  // Collective. See HotKeys for `may_split_right`.
  PartitionedJoin(LocalPairs& left, LocalPairs& right, bool may_split_right);

  void for_each_part(FunctionRef<void(const JoinPart&)> visit);  // once

 private:
  struct JoinPartition {
    explicit JoinPartition(Pool& pool) : pairs{Spool(pool), Spool(pool)} {}

    std::array<Spool, 2> pairs;
    std::array<std::uint64_t, 2> counts{};

    std::uint64_t bytes_of_index() const {
      return pairs[1].size() + counts[1] * JoinIndex::bytes_for_each_pair;
    }
  };
  using Partitions = std::deque<JoinPartition>;

  Partitions partitions_for(std::uint64_t bytes_of_index) const;
  static void add(Partitions& partitions, std::size_t side, const EncodedPair& pair,
                  std::uint64_t depth);
  void join_all(Partitions& partitions, std::uint64_t depth,
                FunctionRef<void(const JoinPart&)> visit);
  void join_in_steps(JoinPartition& partition, FunctionRef<void(const JoinPart&)> visit);

  Engine& engine_;
  std::size_t memory_;  // for an index's pairs, and as much for its table
  Partitions partitions_;
};

}  // namespace rankfold::detail
