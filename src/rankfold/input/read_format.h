#pragma once

#include "rankfold/formats/format.h"
#include "rankfold/formats/table/table_reader.h"
#include "rankfold/input/input.h"

namespace rankfold::detail {

// Collective. Detects the layout of each table that has several shards, and finds the state at the
// start of each shard, for the next pass.
void sniff(Input& input, const Sniffer& format);

// A pass in which rank 0 reads the input in order, for a reader that will soon have enough. It
// gives up where all ranks would be quicker, or where a layout needs a look at the whole file.
struct PrefixPass {
  std::uint64_t most_rows;
  bool gave_up = false;
  // Instead it reads its rows at places all over the input, counts nothing, and passes over errors.
  bool is_spread = false;
  bool has_enough = false;  // then its reader may set this

  void count(std::size_t rows, ShardReader& shard) {
    most_rows -= std::min<std::uint64_t>(most_rows, rows);
    if ((most_rows == 0 || has_enough) && !shard.is_stopped()) give_up(shard);
  }
  void give_up(ShardReader& shard) {
    gave_up = true;
    shard.stop();
  }
};

// Collective at its start. One pass over this rank's shards, each with its layout.
void read_shards(Input& input, const Sniffer& format, Observer& observer,
                 FunctionRef<void(ShardReader&, const Layout&, RowState)> read,
                 PrefixPass* prefix = nullptr);

// The same over their records.
template <class Consumer>
void read_format(Input& input, Format<Consumer>& format, Observer& observer,
                 std::type_identity_t<Consumer> consumer) {
  read_shards(input, format, observer,
              [&](ShardReader& shard_reader, const Layout& layout, RowState state) {
                format.read(shard_reader, layout, state, consumer);
              });
}

inline void read_rows(Input& input, TableReader& reader, Observer& observer, VisitFields visit) {
  reader.request.roots = input.facts().roots;
  read_shards(input, reader, observer,
              [&](ShardReader& shard_reader, const Layout& layout, RowState state) {
                reader.read_rows(shard_reader, layout, state, visit);
              });
}

}  // namespace rankfold::detail
