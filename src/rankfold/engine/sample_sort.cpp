#include "rankfold/engine/sample_sort.h"

#include <algorithm>

#include "rankfold/base/public/integers.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/engine/shuffle.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// Each rank offers keys in proportion to its bytes, so that the whole sample grows only linearly
// with the number of ranks.
std::vector<std::string> choose_splitters(const LocalPairs& records) {
  Comm& comm = records.engine().comm;
  const std::size_t wanted = comm.size() == 1 ? 0 : std::max<std::size_t>(1024, 64 * comm.ranks());
  const std::uint64_t total = std::max<std::uint64_t>(1, comm.sum(records.bytes()));
  const auto share =
      static_cast<std::size_t>((Uint128{records.bytes()} * wanted + total - 1) / total);
  std::vector<std::string> keys = records.sample().keys();
  std::ranges::sort(keys);
  std::vector<std::string> offered;
  for (std::size_t i = 0; i < share && !keys.empty(); ++i) {
    offered.push_back(keys[(2 * i + 1) * keys.size() / (2 * share)]);
  }

  std::vector<std::string> all;
  for (const auto& of_rank : comm.gather(offered))
    all.insert(all.end(), of_rank.begin(), of_rank.end());
  std::ranges::sort(all);
  std::vector<std::string> splitters;
  for (std::size_t rank = 1; rank < comm.ranks() && !all.empty(); ++rank) {
    splitters.push_back(all[rank * all.size() / comm.ranks()]);
  }
  return comm.broadcast(splitters);
}

// The first bytes of a key as a number, which decides most comparisons without a branch.
std::uint64_t prefix_of(std::string_view key) {
  const std::uint64_t mask =
      key.size() >= 8 ? ~std::uint64_t{0} : ~(~std::uint64_t{0} >> (8 * key.size()));
  return __builtin_bswap64(load_short(key.substr(0, 8))[0]) & mask;
}

template <class RankOf>
std::unique_ptr<Sorter> exchange_and_sort(LocalPairs& records, RankOf rank_of) {
  Engine& engine = records.engine();
  auto sorter = std::make_unique<Sorter>(engine, engine.pool.share(shares::sorter));
  Shuffle shuffle(engine, [&](std::string_view arrived) { sorter->add_all(arrived); });
  records.scan(Spool::Reader::drain, shuffle, [&](const EncodedPair& record) {
    shuffle.add(rank_of(record.key), [&](Bytes& out) { out.append(record.whole); });
  });
  shuffle.finish();
  return sorter;
}

}  // namespace

std::unique_ptr<Sorter> sample_sort(LocalPairs& records) {
  const std::vector<std::string> splitters = choose_splitters(records);
  std::vector<std::uint64_t> prefixes(splitters.size());
  std::ranges::transform(splitters, prefixes.begin(), prefix_of);
  prefixes.resize(std::bit_ceil(splitters.size() + 1), UINT64_MAX);
  return exchange_and_sort(records, [&](std::string_view key) {
    const std::uint64_t prefix = prefix_of(key);
    std::size_t rank = 0;
    for (std::size_t step = prefixes.size() / 2; step > 0; step /= 2) {
      rank += step * static_cast<std::size_t>(prefixes[rank + step - 1] < prefix);
    }
    if (prefixes[rank] != prefix) return rank;
    return static_cast<std::size_t>(std::upper_bound(splitters.begin(), splitters.end(), key) -
                                    splitters.begin());
  });
}

std::unique_ptr<Sorter> sort_by_partition(LocalPairs& records) {
  const std::size_t ranks = records.engine().comm.ranks();
  return exchange_and_sort(records,
                           [&](std::string_view key) { return partition_of(key) % ranks; });
}

std::unique_ptr<LocalPairs> sorted_by_key(LocalPairs& records) {
  const Phase phase(records.engine().report, "sort");
  const auto sorter = sample_sort(records);
  auto sorted = std::make_unique<LocalPairs>(records.engine());
  sorted->start_own_segment();
  for (EncodedPair record; sorter->next(record);) sorted->add_raw(record.key, record.value);
  sorted->seal();
  return sorted;
}

std::unique_ptr<LocalPairs> sorted_and_unwrapped(LocalPairs& records, std::uint64_t limit) {
  Engine& engine = records.engine();
  const auto sorter = sample_sort(records);
  auto sorted = std::make_unique<LocalPairs>(engine);
  sorted->start_own_segment();
  std::uint64_t position = engine.comm.sum_before(sorter->added());
  for (EncodedPair record; position < limit && sorter->next(record); ++position) {
    const EncodedPair inner = pair_at(record.value.data());
    sorted->add_raw(inner.key, inner.value);
  }
  sorted->seal();
  return sorted;
}

}  // namespace rankfold::detail
