#include "rankfold/input/read_format.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/formats/memory_shard_reader.h"

namespace rankfold::detail {
namespace {

// The first parts, joined, as far as a head goes.
std::string start_of_parts(Input& input, const std::vector<InputFile>& parts) {
  const std::size_t most = input.options().record_limit / 4 + 2 * Piece::head_bytes;
  std::string joined;
  for (const InputFile& part : parts) {
    const bool is_enough = input.look(part, [&](Piece& piece) {
      if (piece.name() != part.path) return piece.stop();
      if (!piece.head_is_all() && piece.head().find_first_of("\r\n") == npos)
        piece.lengthen_head(std::min(most, 16 * mib));
      joined += piece.head();
      if (!piece.head_is_all()) return piece.stop();
      if (!joined.empty() && !is_line_end(joined.back())) joined += '\n';
    });
    if (is_enough || joined.size() >= Piece::head_bytes) break;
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

// What `work` gives for the piece of each shard that is chosen, on rank 0.
template <class Result, class Choose, class Work>
std::vector<std::pair<std::uint32_t, Result>> look_at_each(Input& input, Choose is_chosen,
                                                           Work work) {
  std::vector<std::pair<Shard, Layout>> chosen;
  for (const Shard& shard : input.shards()) {
    const auto layout = input.layouts().find(shard.table);
    if (layout != input.layouts().end() && is_chosen(shard, layout->second))
      chosen.emplace_back(shard, layout->second);
  }
  return farm_out(input.comm(), chosen, [&](const std::pair<Shard, Layout>& item) {
    std::pair<std::uint32_t, Result> found(item.first.index, {});
    input.look(item.first, [&](Piece& piece) {
      if (piece.name() == item.first.file.path) found.second = work(piece, item.first, item.second);
    });
    return found;
  });
}

void settle_layouts(Input& input, const Surveyor& format) {
  std::vector<Shard> firsts;
  std::ranges::copy_if(input.shards(), std::back_inserter(firsts), [](const Shard& shard) {
    return shard.shares_table && shard.index == shard.table;
  });
  auto layouts = farm_out(input.comm(), firsts,
                          [&](const Shard& first) { return settle_table(input, format, first); });
  input.layouts().clear();
  for (std::size_t i = 0; i < firsts.size(); ++i)
    input.layouts()[firsts[i].table] = std::move(layouts[i]);
}

void find_states(Input& input, const Surveyor& format) {
  const auto summaries = look_at_each<RowSummary>(
      input, [](const Shard& shard, const Layout&) { return shard.is_followed(); },
      [&](Piece& piece, const Shard&, const Layout& layout) {
        return format.summarize(piece, layout);
      });
  std::vector<Shard>& shards = input.shards();
  for (const auto& [index, summary] : summaries)
    shards[index + 1].state = RowSummary::extend(shards[index].state, summary);
}

// The shards are weighed apart, and their evidence is put together in input order.
void settle_doubts(Input& input, const Surveyor& format) {
  const auto weighed = look_at_each<std::vector<Evidence>>(
      input, [](const Shard&, const Layout& layout) { return layout.in_doubt(); },
      [&](Piece& piece, const Shard& shard, const Layout& layout) {
        return format.weigh(piece, layout, shard.state);
      });
  for (const auto& [index, evidence] : weighed)
    input.layouts()[input.shards()[index].table].narrow(evidence);
  for (auto& [table, layout] : input.layouts()) layout.share_evidence();
}

}  // namespace

void survey(Input& input, const Surveyor& format) {
  const Phase phase(input.report(), "survey");
  settle_layouts(input, format);
  find_states(input, format);
  settle_doubts(input, format);
}

void read_pieces(Input& input, const Surveyor& format, Listener& listener,
                 FunctionRef<void(Piece&, const Layout&, RowState)> read) {
  survey(input, format);
  const auto read_piece = [&](Piece& piece, const Told& told) {
    told.layout == nullptr ? read(piece, settle_alone(format, piece), {})
                           : read(piece, *told.layout, told.state);
  };
  input.read(listener, read_piece, &format);
}

}  // namespace rankfold::detail
