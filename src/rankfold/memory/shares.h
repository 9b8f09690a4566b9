#pragma once

// Every share of a rank's memory. The assertions at the end list which are held at the same time.

#include <cstddef>

namespace rankfold::detail {

template <class Whole>
struct Share {
  std::size_t parts;
  std::size_t in;

  constexpr std::size_t of(std::size_t bytes) const { return bytes / in * parts; }
  // The least whole whose share is so many bytes.
  constexpr std::size_t whole_for(std::size_t bytes) const { return (bytes / parts + 1) * in; }
};
using BudgetShare = Share<struct Budget>;
using PoolShare = Share<class Pool>;

namespace shares {

// Of the budget. What lies outside the pool holds a record's copies on its way from the file.
inline constexpr BudgetShare record{1, 16};
inline constexpr std::size_t records_outside_pool = 5;
inline constexpr BudgetShare pool{11, 16};
inline constexpr BudgetShare pair{2, 16};  // a sort key may repeat a part of the value
inline constexpr BudgetShare decoder{2, 16};
inline constexpr BudgetShare top_filter{1, 16};
inline constexpr BudgetShare broadcast{2, 16};
inline constexpr BudgetShare splitters{1, 16};  // rank 0 holds three copies while it chooses them

// Of the budget, but leased from the pool: staging with its slack, sending and receiving.
inline constexpr BudgetShare round{1, 64};
inline constexpr std::size_t rounds_in_shuffle = 6;

// Of the pool. Spools fill whatever these leave, and spill.
inline constexpr PoolShare map_table{1, 3};
inline constexpr PoolShare receiving_table{1, 8};
inline constexpr PoolShare open_partitions{1, 8};
inline constexpr PoolShare partitions_before_shrinking{1, 4};  // they can spill
inline constexpr PoolShare reducing_table{1, 2};
inline constexpr PoolShare sorter{1, 2};
inline constexpr PoolShare placed_values{1, 8};
inline constexpr PoolShare terms{1, 12};
inline constexpr PoolShare stems{1, 24};
inline constexpr PoolShare tally{1, 7};
inline constexpr PoolShare row_group{1, 3};    // of Parquet, while it is encoded
inline constexpr PoolShare read_ahead{1, 88};  // of objects

inline constexpr PoolShare groups{1, 2};
inline constexpr PoolShare fewest_groups{1, 16};    // after an operator that holds much
inline constexpr PoolShare values_of_groups{1, 8};  // for medians
inline constexpr PoolShare seen_keys{1, 12};
inline constexpr PoolShare join_index{1, 3};
inline constexpr PoolShare key_filters{1, 16};  // of one scan
inline constexpr PoolShare kept_pipe{1, 8};     // in a spool

inline constexpr PoolShare streaming_combiner{1, 4};
inline constexpr PoolShare streaming_sorter{2, 5};

inline constexpr PoolShare vertex_names{3, 8};
inline constexpr PoolShare vertex_numbers{1, 8};
inline constexpr PoolShare epoch_sorter{1, 8};
inline constexpr PoolShare open_edge_buckets{1, 8};
inline constexpr PoolShare edge_sorter{1, 2};
inline constexpr PoolShare graph_with_id_table{3, 4};
inline constexpr PoolShare graph{7, 8};
inline constexpr PoolShare graph_beside_shuffle{3, 4};
inline constexpr PoolShare sorter_of_names{1, 16};
inline constexpr PoolShare tile_block{1, 16};
inline constexpr PoolShare places_of_ids{1, 16};

constexpr std::size_t some_budget = std::size_t{1} << 40;

constexpr bool fit_in_pool(std::size_t shuffles, auto... held) {
  const std::size_t capacity = pool.of(some_budget);
  return (held.of(capacity) + ...) + shuffles * rounds_in_shuffle * round.of(some_budget) <=
         capacity;
}

constexpr bool fit_beside_pool(auto... held) {
  return (held.of(some_budget) + ...) + pool.of(some_budget) <= some_budget;
}

static_assert(records_outside_pool * record.of(some_budget) + pool.of(some_budget) == some_budget);
static_assert(fit_beside_pool(record, decoder, pair));
static_assert(fit_beside_pool(record, decoder, record, top_filter));
static_assert(fit_beside_pool(broadcast, pair, record));
static_assert(fit_beside_pool(splitters, splitters, splitters, pair));

// A job may hold its terms and a tally through any of its stages.
static_assert(fit_in_pool(1, terms, stems, tally, read_ahead, map_table, receiving_table,
                          open_partitions));
static_assert(fit_in_pool(0, terms, stems, tally, reducing_table, open_partitions));
static_assert(fit_in_pool(1, terms, stems, tally, read_ahead, sorter));

static_assert(fit_in_pool(1, terms, stems, tally, read_ahead, placed_values));
static_assert(fit_in_pool(0, terms, stems, tally, row_group, placed_values));
static_assert(fit_in_pool(0, terms, stems, tally, read_ahead, groups, values_of_groups, seen_keys));
static_assert(fit_in_pool(0, terms, stems, tally, sorter, values_of_groups));
static_assert(fit_in_pool(0, sorter, values_of_groups, row_group));
static_assert(fit_in_pool(0, sorter, values_of_groups, fewest_groups, values_of_groups, seen_keys));
static_assert(fit_in_pool(1, terms, stems, tally, read_ahead, join_index, key_filters));
static_assert(fit_in_pool(1, read_ahead, key_filters, groups, values_of_groups, seen_keys));

static_assert(fit_in_pool(1, read_ahead, streaming_combiner, streaming_sorter));

static_assert(fit_in_pool(0, vertex_names, vertex_numbers, sorter));
static_assert(fit_in_pool(1, sorter, epoch_sorter));
static_assert(fit_in_pool(1, read_ahead, vertex_names, vertex_numbers, open_edge_buckets));
static_assert(fit_in_pool(0, edge_sorter, open_edge_buckets));
static_assert(fit_in_pool(0, graph_with_id_table, tile_block));
static_assert(fit_in_pool(0, graph, tile_block, places_of_ids));
static_assert(fit_in_pool(1, graph_beside_shuffle, places_of_ids));
static_assert(fit_in_pool(1, graph_beside_shuffle, sorter_of_names));

}  // namespace shares
}  // namespace rankfold::detail
