// The passes that come before a format reads: detecting each table's layout, finding whether each
// shard starts inside quotes (a prefix scan of the shards' summaries), and resolving ambiguous
// columns.

#include "rankfold/input/read_format.h"

#include "rankfold/base/public/strings.h"
#include "rankfold/comm/via_root.h"
#include "rankfold/formats/memory_shard_reader.h"

namespace rankfold::detail {
namespace {

// The first parts, joined, as far as a head goes.
std::string start_of_parts(Input& input, const std::vector<InputFile>& parts) {
  const std::size_t most = input.options().record_limit / 4 + 2 * ShardReader::head_bytes;
  std::string joined;
  for (const InputFile& part : parts) {
    const bool is_enough = input.look(part, [&](ShardReader& shard_reader) {
      if (shard_reader.name() != part.path) return shard_reader.stop();
      if (!shard_reader.head_is_all() && shard_reader.head().find_first_of("\r\n") == npos)
        shard_reader.lengthen_head(std::min(most, 16 * mib));
      joined += shard_reader.head();
      if (!shard_reader.head_is_all()) return shard_reader.stop();
      if (!joined.empty() && !is_line_end(joined.back())) joined += '\n';
    });
    if (is_enough || joined.size() >= ShardReader::head_bytes) break;
  }
  return joined;
}

Layout detect_table(Input& input, const Sniffer& format, const Shard& first) {
  Layout layout;
  layout.is_shared = true;
  layout.has_parts = !first.first_parts.empty();
  layout.name = layout.has_parts ? first.first_parts[0].path : first.file.path;
  if (layout.has_parts) {
    const std::string start = start_of_parts(input, first.first_parts);
    format.detect(
        MemoryShardReader(layout.name, start, input.options().record_limit).shard_reader(), layout);
  } else {
    input.look(first, [&](ShardReader& shard_reader) { format.detect(shard_reader, layout); });
  }
  return layout;
}

// What `work` gives for each chosen shard, on rank 0.
template <class Result, class Choose, class Workload>
std::vector<std::pair<std::uint32_t, Result>> look_at_each(Input& input, Choose is_chosen,
                                                           Workload work) {
  std::vector<std::pair<Shard, Layout>> chosen;
  for (const Shard& shard : input.shards()) {
    const auto layout = input.layouts().find(shard.table);
    if (layout != input.layouts().end() && is_chosen(shard, layout->second))
      chosen.emplace_back(shard, layout->second);
  }
  return parallel_map(input.comm(), chosen, [&](const std::pair<Shard, Layout>& item) {
    std::pair<std::uint32_t, Result> found(item.first.index, {});
    input.look(item.first, [&](ShardReader& shard_reader) {
      if (shard_reader.name() == item.first.file.path)
        found.second = work(shard_reader, item.first, item.second);
    });
    return found;
  });
}

void detect_layouts(Input& input, const Sniffer& format) {
  std::vector<Shard> firsts;
  std::ranges::copy_if(input.shards(), std::back_inserter(firsts), [](const Shard& shard) {
    return shard.shares_table && shard.index == shard.table;
  });
  auto layouts = parallel_map(
      input.comm(), firsts, [&](const Shard& first) { return detect_table(input, format, first); });
  input.layouts().clear();
  for (std::size_t i = 0; i < firsts.size(); ++i)
    input.layouts()[firsts[i].table] = std::move(layouts[i]);
}

void find_states(Input& input, const Sniffer& format) {
  const auto summaries = look_at_each<RowSummary>(
      input, [](const Shard& shard, const Layout&) { return shard.is_followed(); },
      [&](ShardReader& shard_reader, const Shard&, const Layout& layout) {
        return format.summarize(shard_reader, layout);
      });
  std::vector<Shard>& shards = input.shards();
  for (const auto& [index, summary] : summaries)
    shards[index + 1].state = RowSummary::extend(shards[index].state, summary);
}

// Each shard is sampled on its own, and the evidence is applied in input order.
void resolve_ambiguities(Input& input, const Sniffer& format) {
  const auto sampled = look_at_each<std::vector<Evidence>>(
      input, [](const Shard&, const Layout& layout) { return layout.is_ambiguous(); },
      [&](ShardReader& shard_reader, const Shard& shard, const Layout& layout) {
        return format.sample_evidence(shard_reader, layout, shard.state);
      });
  for (const auto& [index, evidence] : sampled)
    input.layouts()[input.shards()[index].table].narrow(evidence);
  for (auto& [table, layout] : input.layouts()) layout.share_evidence();
}

// A compressed file can be read only from its start. A place within a quoted cell gives garbage,
// which does a sample less harm than a pass to find the quotes would.
void read_spread(Input& input, const Sniffer& format,
                 FunctionRef<void(ShardReader&, const Layout&, RowState)> read,
                 PrefixPass& sample) {
  constexpr std::uint64_t places = 64;
  const std::uint64_t step = std::max(input.facts().bytes / places, mib);
  const std::uint64_t rows_for_each = sample.most_rows / (input.facts().bytes / step + 1);
  std::uint64_t next = 0;  // from the start of the file
  for (const InputFile& file : input.files()) {
    std::vector<std::uint64_t> offsets;
    for (; next < file.bytes; next += step) offsets.push_back(next);
    next -= file.bytes;
    if (offsets.empty() || sample.has_enough) continue;
    try {
      Layout layout;
      bool can_be_cut = false;
      input.look(file, [&](ShardReader& shard) {
        layout = detect_layout(format, shard);
        can_be_cut = !shard.is_decompressed() && format.can_be_cut(layout);
        if (sample.most_rows == 0 || shard.name() == file.path)
          sample.most_rows = rows_for_each * (can_be_cut ? 1 : offsets.size());
        read(shard, layout, {});
      });
      for (std::size_t i = 1; can_be_cut && i < offsets.size() && !sample.has_enough; ++i) {
        sample.most_rows = rows_for_each;
        input.look(
            {.file = file, .begin = offsets[i], .end = std::min(offsets[i] + step, file.bytes)},
            [&](ShardReader& shard) { read(shard, layout, {}); });
      }
    } catch (const Error&) {  // a true fault is met again in the pass that follows
      continue;
    }
  }
}

}  // namespace

void sniff(Input& input, const Sniffer& format) {
  const Phase phase(input.report(), "survey");
  detect_layouts(input, format);
  find_states(input, format);
  resolve_ambiguities(input, format);
}

void read_shards(Input& input, const Sniffer& format, Observer& observer,
                 FunctionRef<void(ShardReader&, const Layout&, RowState)> read,
                 PrefixPass* prefix) {
  if (prefix != nullptr && prefix->is_spread) return read_spread(input, format, read, *prefix);
  if (prefix != nullptr) {
    Layout layout;
    return input.read_in_order(observer, [&](ShardReader& shard_reader, const ShardInfo& info) {
      const bool is_shared = info.shard.shares_table && shard_reader.name() == info.shard.file.path;
      if (!is_shared) return read(shard_reader, detect_layout(format, shard_reader), {});
      if (info.shard.index == info.shard.table || !layout.is_shared)
        layout = detect_table(input, format, input.shards()[info.shard.table]);
      layout.is_ambiguous() ? prefix->give_up(shard_reader) : read(shard_reader, layout, {});
    });
  }
  sniff(input, format);
  const auto read_one_shard = [&](ShardReader& shard_reader, const ShardInfo& info) {
    info.layout == nullptr ? read(shard_reader, detect_layout(format, shard_reader), {})
                           : read(shard_reader, *info.layout, info.state);
  };
  input.read(observer, read_one_shard, &format);
}

}  // namespace rankfold::detail
