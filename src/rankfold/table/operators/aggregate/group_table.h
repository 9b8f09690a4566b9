#pragma once

#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/key_table.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/table/operators/aggregate/direct_groups.h"
#include "rankfold/table/operators/aggregate/group_keys.h"
#include "rankfold/table/operators/aggregate/totals.h"

namespace rankfold::detail {

// Adds up one rank's rows by their keys, within its share of memory, and writes the groups out as
// records to be sorted. Where keys seldom repeat, it lets rows pass for a while, as groups of one.
class GroupTable : Immovable {
 public:
  GroupTable(Engine& engine, const GroupKeyCodec& keys, const TotalsLayout& layout,
             std::size_t memory);

  void add(std::span<const ColumnPtr> keys, const Batch& batch, LocalPairs& out);
  // Adds one to a counter instead, whose number each row gives.
  void count(std::span<const ColumnPtr> keys, std::span<const std::uint32_t> counters,
             LocalPairs& out);
  void flush(LocalPairs& out);

 private:
  static constexpr std::size_t most_rows = 512;
  using AddRows = FunctionRef<void(std::size_t first, Totals::Groups groups)>;

  // Of a median, by the number that its group and it have together.
  struct [[gnu::packed]] Value {
    double real;
    std::uint32_t owner;
  };

  void add_in_steps(std::span<const ColumnPtr> keys, std::size_t rows, LocalPairs& out,
                    AddRows add_rows);
  void find_groups(const Column& keys, std::size_t first, std::size_t count, std::uint32_t* groups);
  void find_groups_directly(std::span<const ColumnPtr> keys, std::size_t first, std::size_t count);
  ColumnPtr packed(std::span<const ColumnPtr> keys, std::size_t rows) const;
  std::uint32_t group_of(std::string_view key);
  void keep_values(const TotalsLayout::Measure& measure, const Column& values, std::size_t first,
                   Totals::Groups groups);
  void make_room(LocalPairs& out);
  void order_values(std::size_t groups);
  void write_groups(std::span<const ColumnPtr> keys, Totals::Groups groups, LocalPairs& out);
  void write_values(std::string_view key, std::uint32_t group, LocalPairs& out);
  void clear_totals(std::size_t groups);

  const GroupKeyCodec& keys_;
  const TotalsLayout& layout_;
  std::size_t memory_;
  std::size_t most_values_;
  std::size_t step_;  // so many rows at a time
  Lease values_memory_;

  KeyTable<std::uint32_t> table_;
  Totals totals_;
  KeyBatch<most_rows> waiting_;
  std::array<std::uint32_t, most_rows> groups_;
  DirectGroups direct_;

  std::vector<Value> values_;
  std::vector<std::pair<std::uint32_t, Decimal>> long_values_;
  std::vector<double> ordered_values_;
  std::vector<std::uint32_t> ends_;  // of each owner's, among those

  std::uint64_t rows_added_ = 0;  // since the table was last empty
  std::uint64_t runs_added_ = 0;  // of rows with one key
  std::uint64_t rows_to_pass_ = 0;
  Bytes key_;
  Bytes value_;
};

}  // namespace rankfold::detail
