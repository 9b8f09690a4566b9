#include "rankfold/input/read_format.h"

#include <map>

namespace rankfold::detail {

std::vector<RowState> survey(Input& input, FunctionRef<RowSummary(Piece&)> summarize) {
  using Summaries = std::map<std::uint32_t, std::pair<bool, RowSummary>>;  // bool: starts a file
  Summaries all;
  for (const Shard& shard : input.shards()) {
    if (shard.end == shard.file.bytes) continue;
    input.look(shard, [&](Piece& piece) {
      all[shard.index] = {shard.begin == 0, summarize(piece)};
    });
  }
  for (Summaries& of_rank : input.comm().all_gather(all)) all.merge(of_rank);
  std::map<std::uint32_t, RowState> at_start;
  for (const auto& [index, entry] : all)
    at_start[index + 1] =
        RowSummary::extend(entry.first ? RowState{} : at_start[index], entry.second);
  std::vector<RowState> states;
  states.reserve(input.shards().size());
  for (const Shard& shard : input.shards()) states.push_back(at_start[shard.index]);
  return states;
}

}  // namespace rankfold::detail
