// Sample sort: splitters give each rank a range of keys, one shuffle moves the records, and each
// rank sorts what it gets.

#include "rankfold/engine/sort/sample_sort.h"

#include "rankfold/engine/shuffle.h"
#include "rankfold/memory/shares.h"

namespace rankfold::detail {
namespace {

// `route` calls its second argument with each rank that is to get the record.
template <class ExchangePattern>
std::unique_ptr<Sorter> exchange_and_sort(LocalPairs& records, ExchangePattern route) {
  Engine& engine = records.engine();
  auto sorter = std::make_unique<Sorter>(engine, engine.pool.share(shares::sorter));
  std::uint64_t& bytes_sorted = engine.report.counter("bytes_sorted");
  Shuffle shuffle(engine, [&](std::string_view arrived) {
    sorter->add_all(arrived);
    bytes_sorted += arrived.size();
  });
  records.scan(Spool::Reader::drain, shuffle, [&](const EncodedPair& record) {
    route(record.key, [&](std::size_t rank) {
      shuffle.add(rank, [&](Bytes& out) { out.append(record.whole); });
    });
  });
  shuffle.finish();
  return sorter;
}

}  // namespace

std::unique_ptr<Sorter> sample_sort(LocalPairs& records, TogetherRule together) {
  return sample_sort(records, Splitters(records, together));
}

std::unique_ptr<Sorter> sample_sort(LocalPairs& records, const Splitters& splitters) {
  return exchange_and_sort(records,
                           [&, number = std::uint64_t{0}](std::string_view key, auto send) mutable {
                             send(splitters.rank_for(key, number++));
                           });
}

std::unique_ptr<Sorter> sort_with_copies(LocalPairs& records, const Splitters& splitters,
                                         FunctionRef<std::size_t(std::string_view)> copies_of) {
  return exchange_and_sort(records,
                           [&, number = std::uint64_t{0}](std::string_view key, auto send) mutable {
                             const std::size_t first = splitters.rank_for(key, number++);
                             for (std::size_t rank = first + copies_of(key); rank > first; --rank)
                               send(rank);
                             send(first);
                           });
}

std::unique_ptr<Sorter> sort_by_partition(LocalPairs& records, std::size_t ranks) {
  return exchange_and_sort(
      records, [&](std::string_view key, auto send) { send(partition_of(key) % ranks); });
}

std::unique_ptr<LocalPairs> sorted_by_key(LocalPairs& records) {
  const Phase phase(records.engine().report, "sort");
  const auto sorter = sample_sort(records, equal_keys_together);
  auto sorted = std::make_unique<LocalPairs>(records.engine());
  sorted->start_own_segment();
  for (EncodedPair record; sorter->next(record);) sorted->add_raw(record.key, record.value);
  sorted->seal();
  return sorted;
}

std::unique_ptr<LocalPairs> sorted_and_unwrapped(LocalPairs& records, std::uint64_t limit) {
  Engine& engine = records.engine();
  const auto sorter = sample_sort(records, nothing_together);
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
