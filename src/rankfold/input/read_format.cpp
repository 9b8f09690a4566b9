#include "rankfold/input/read_format.h"

#include <set>

#include "rankfold/base/public/strings.h"
#include "rankfold/formats/memory_piece.h"

namespace rankfold::detail {
namespace {

// Ends a look before the rest of a packed file has been checked.
struct SeenEnough {};

// The first parts, joined, as far as a head goes.
std::string start_of_parts(Input& input, const std::vector<InputFile>& parts) {
  const std::size_t most = input.options().record_limit / 4 + 2 * Piece::head_bytes;
  std::string joined;
  for (const InputFile& part : parts) {
    try {
      input.look(part, [&](Piece& piece) {
        if (piece.name() != part.path) throw SeenEnough{};
        if (!piece.head_is_all() && piece.head().find_first_of("\r\n") == npos)
          piece.lengthen_head(std::min(most, 16 * mib));
        joined += piece.head();
        if (!piece.head_is_all()) throw SeenEnough{};
        if (!joined.empty() && !is_line_end(joined.back())) joined += '\n';
      });
    } catch (const SeenEnough&) {
      break;
    }
    if (joined.size() >= Piece::head_bytes) break;
  }
  return joined;
}

Layout settle_table(Input& input, const Surveyor& format, const Shard& first) {
  Layout layout;
  layout.is_shared = true;
  layout.has_parts = !first.first_parts.empty();
  layout.name = layout.has_parts ? first.first_parts[0].path : first.file.path;
  if (layout.has_parts) {
    const std::string start = start_of_parts(input, first.first_parts);
    format.settle(MemoryPiece(layout.name, start, input.options().record_limit).piece(), layout);
  } else {
    input.look(first, [&](Piece& piece) { format.settle(piece, layout); });
  }
  return layout;
}

std::map<std::uint32_t, Layout> share_layouts(Input& input, const Surveyor& format) {
  std::map<std::uint32_t, Layout> settled;
  std::set<std::uint32_t> needed;
  for (const Shard& shard : input.shards()) {
    needed.insert(shard.table);
    if (!shard.shares_table || shard.index != shard.table) continue;
    settled[shard.table] = settle_table(input, format, shard);
  }
  for (auto& of_rank : input.comm().all_gather(settled)) settled.merge(of_rank);
  std::erase_if(settled, [&](const auto& entry) { return !needed.contains(entry.first); });
  return settled;
}

std::vector<RowState> find_states(Input& input, const Surveyor& format,
                                  const std::map<std::uint32_t, Layout>& layouts) {
  using Summaries = std::map<std::uint32_t, std::pair<bool, RowSummary>>;  // bool: starts a file
  Summaries all;
  for (const Shard& shard : input.shards()) {
    if (shard.end == shard.file.bytes) continue;
    input.look(shard, [&](Piece& piece) {
      all[shard.index] = {shard.begin == 0, format.summarize(piece, layouts.at(shard.table))};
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

// Each rank weighs its own shards, and all put the evidence together in input order.
void settle_doubts(Input& input, const Surveyor& format, Survey& told) {
  std::map<std::uint32_t, std::pair<std::uint32_t, Evidence>> by_shard;
  for (const Shard& shard : input.shards()) {
    const auto layout = told.layouts.find(shard.table);
    if (layout == told.layouts.end() || !layout->second.spelling.in_doubt()) continue;
    input.look(shard, [&](Piece& piece) {
      if (piece.name() == shard.file.path)
        by_shard[shard.index] = {shard.table, format.weigh(piece, layout->second,
                                                           told.states[input.position_of(shard)])};
    });
  }
  for (auto& of_rank : input.comm().all_gather(by_shard)) by_shard.merge(of_rank);
  for (const auto& [index, found] : by_shard) {
    if (told.layouts.contains(found.first)) told.layouts[found.first].spelling.narrow(found.second);
  }
}

}  // namespace

Survey survey(Input& input, const Surveyor& format) {
  Survey told{share_layouts(input, format), {}};
  told.states = find_states(input, format, told.layouts);
  settle_doubts(input, format, told);
  return told;
}

}  // namespace rankfold::detail
