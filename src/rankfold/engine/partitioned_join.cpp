// The exchange of a partitioned hash join, and the recursive splitting of what does not fit.

#include "rankfold/engine/partitioned_join.h"

#include "rankfold/engine/hot_keys.h"
#include "rankfold/engine/shuffle.h"

namespace rankfold::detail {

PartitionedJoin::PartitionedJoin(LocalPairs& left, LocalPairs& right, bool may_split_right)
    : engine_(left.engine()),
      memory_(std::min(engine_.pool.share(shares::join_index) / 2, gib)),
      partitions_(partitions_for(JoinIndex::bytes_for(right) / engine_.comm.ranks())) {
  const Phase phase(engine_.report, "join");
  HotKeys routes(left, right, may_split_right);
  std::uint64_t& bytes_joined = engine_.report.counter("bytes_joined");
  for (std::size_t side = 0; side < 2; ++side) {
    Shuffle shuffle(engine_, [&](std::string_view arrived) {
      bytes_joined += arrived.size();
      for_each_pair(arrived, [&](const EncodedPair& pair) { add(partitions_, side, pair, 0); });
    });
    (side == 0 ? left : right).scan(Spool::Reader::keep, shuffle, [&](const EncodedPair& pair) {
      routes.route(pair.key, side, [&](std::size_t rank) {
        shuffle.add(rank, [&](Bytes& out) { out.append(pair.whole); });
      });
    });
    shuffle.finish();
    for (JoinPartition& partition : partitions_) partition.pairs.at(side).seal();
  }
}

// Small ones stay in the cache, but each takes a block while it is written.
PartitionedJoin::Partitions PartitionedJoin::partitions_for(std::uint64_t bytes_of_index) const {
  const std::size_t most = std::min<std::size_t>(
      engine_.pool.share(shares::open_partitions) / engine_.pool.block_bytes(), 256);
  Partitions partitions;
  do {
    partitions.emplace_back(engine_.pool);
  } while (partitions.size() < most &&
           partitions.size() * std::min(memory_ / 2, 4 * mib) < bytes_of_index);
  return partitions;
}

void PartitionedJoin::add(Partitions& partitions, std::size_t side, const EncodedPair& pair,
                          std::uint64_t depth) {
  JoinPartition& partition =
      partitions[scale_hash(PackedKey::spread_of(pair.key, 2 + depth), partitions.size())];
  partition.pairs.at(side).append(pair.whole);
  ++partition.counts.at(side);
}

void PartitionedJoin::for_each_part(FunctionRef<void(const JoinPart&)> visit) {
  const Phase phase(engine_.report, "join");
  const auto local = engine_.comm.agreement().forbid_collectives();
  join_all(partitions_, 0, visit);
}

void PartitionedJoin::join_all(Partitions& partitions, std::uint64_t depth,
                               FunctionRef<void(const JoinPart&)> visit) {
  std::uint64_t total = 0;
  for (const JoinPartition& partition : partitions) total += partition.bytes_of_index();
  for (; !partitions.empty(); partitions.pop_front()) {
    JoinPartition& partition = partitions.front();
    if (partition.counts[0] == 0) continue;
    // What a split has left together is mostly one key.
    const bool would_shrink = depth == 0 || partition.bytes_of_index() < total / 4 * 3;
    if (partition.bytes_of_index() <= memory_ || !would_shrink) {
      join_in_steps(partition, visit);
      continue;
    }
    Partitions smaller = partitions_for(partition.bytes_of_index());
    for (std::size_t side = 0; side < 2; ++side) {
      Spool::Reader reader(partition.pairs.at(side), Spool::Reader::drain);
      for (EncodedPair pair; reader.next(pair);) add(smaller, side, pair, depth + 1);
      for (JoinPartition& one : smaller) one.pairs.at(side).seal();
      engine_.comm.poll();
    }
    join_all(smaller, depth + 1, visit);
  }
}

void PartitionedJoin::join_in_steps(JoinPartition& partition,
                                    FunctionRef<void(const JoinPart&)> visit) {
  const std::size_t usual_bytes = std::min<std::uint64_t>(partition.pairs[1].size(), memory_);
  Spool::Reader reader(partition.pairs[1], Spool::Reader::drain);
  EncodedPair pair;
  bool has_more = reader.next(pair);
  for (bool is_first = true; is_first || has_more; is_first = false) {
    const std::size_t room = std::max(usual_bytes, pair.whole.size());
    Array<char> pairs(engine_.pool, room + JoinIndex::padding);
    std::size_t count = 0;
    for (std::size_t used = 0; has_more && used + pair.whole.size() <= room &&
                               count * JoinIndex::bytes_for_each_pair < memory_;
         has_more = reader.next(pair), ++count)
      used += pair.whole.copy(pairs.data() + used, pair.whole.size());
    const JoinIndex index(engine_, std::move(pairs), count);
    visit({partition.pairs[0], partition.counts[0], index, is_first, !has_more});
  }
}

}  // namespace rankfold::detail
