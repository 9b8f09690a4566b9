#pragma once

#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/local_pairs.h"
#include "rankfold/table/group/measure_column.h"
#include "rankfold/table/seen_keys.h"
#include "rankfold/table/stages.h"

namespace rankfold::detail {

// Adds up one rank's rows by their keys, within its share of memory, and writes the groups out as
// records to be sorted. Where keys seldom repeat, it lets rows pass for a while, as groups of one.
class GroupTable : Immovable {
 public:
  GroupTable(Engine& engine, const GroupSpec& spec, bool prefers_commas);

  // A BadRecord leaves nothing of the row behind.
  [[gnu::always_inline]] void add(const Row& row, LocalPairs& out) {
    const std::size_t at = keys_.size();
    for (MeasureColumn& column : columns_) column.read(row, at);
    const std::string_view key = key_of_fields(row, spec_.keys, joined_);
    if (seen_) [[unlikely]]
      add_counted(row, key, out);
    if (keys_.push(key, [&] { add_batch(out); }) != at) [[unlikely]] {
      for (MeasureColumn& column : columns_) column.move_cell(at, 0);
    }
    if (keys_.size() == MeasureColumn::batch_rows) [[unlikely]]
      add_batch(out);
  }

  void flush(LocalPairs& out);

 private:
  [[gnu::noinline]] void add_counted(const Row& row, std::string_view key, LocalPairs& out);
  [[gnu::noinline]] void add_batch(LocalPairs& out);
  void add_to_totals(std::size_t rows);
  void make_room(LocalPairs& out);
  void resize_totals();
  void write_table(LocalPairs& out);
  void write_group(std::string_view key, std::uint32_t group, LocalPairs& out);
  void start_record_key(std::string_view key);
  void clear_totals(std::size_t groups);

  Pool& pool_;
  const GroupSpec& spec_;
  bool prefers_commas_;
  std::size_t memory_;
  std::size_t most_values_;
  std::size_t bytes_of_group_ = sizeof(std::uint64_t);
  Lease values_memory_;
  std::size_t totals_bytes_ = 0;

  KeyBatch<MeasureColumn::batch_rows> keys_;
  std::array<std::uint32_t, MeasureColumn::batch_rows> groups_;
  KeyTable<std::uint32_t> table_;
  Totals<std::uint64_t> rows_;  // of each group
  std::vector<MeasureColumn> columns_;
  std::optional<SeenKeys> seen_;

  std::uint64_t rows_added_ = 0;  // since the table was last empty
  std::uint64_t rows_to_pass_ = 0;
  Bytes joined_;
  Bytes key_;
  Bytes value_;
};

}  // namespace rankfold::detail
