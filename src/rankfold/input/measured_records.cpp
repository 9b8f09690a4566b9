#include "rankfold/input/measured_records.h"

#include "rankfold/comm/via_root.h"

namespace rankfold::detail {
namespace {

using Offset = std::optional<std::uint64_t>;

Content content_of(const RecordFormat& format) {
  return format.binary ? Content::binary : Content::text;
}

// Where a shard's records start, as far as is known, and then where they end.
std::pair<Offset, Offset> measure_shard(Input& input, const RecordFormat& format,
                                        const Shard& shard) {
  Offset start = shard.first_record;
  Offset end;
  if (!shard.is_followed()) return {start, end};
  if (!start)
    input.look(
        shard, [&](ShardReader& shard_reader) { start = guess_start(shard_reader, format); },
        content_of(format));
  if (start)
    input.look(
        shard,
        [&](ShardReader& shard_reader) { end = try_measuring(shard_reader, format, *start); },
        content_of(format));
  return {start, end};
}

// A shard's records start where those of the one before it end. So that ranks need not wait in
// line, each shard is measured from a guess, and again if its neighbour's end says otherwise. When
// nothing changes any more, every start follows from the file's first byte, however bad the
// guesses.
void detect_starts(Input& input, const RecordFormat& format) {
  constexpr int rounds_abreast = 3;  // after these, only sure starts are worth measuring from
  std::vector<Shard>& shards = input.shards();
  for (Shard& shard : shards) shard.first_record = shard.begin == 0 ? Offset(0) : std::nullopt;
  std::vector<Offset> ends(shards.size());
  std::vector<Shard> unsure;
  std::ranges::copy_if(shards, std::back_inserter(unsure), &Shard::is_followed);
  for (int round = 1; input.comm().any(!unsure.empty()); ++round) {
    const auto found = parallel_map(input.comm(), unsure, [&](const Shard& shard) {
      return measure_shard(input, format, shard);
    });
    for (std::size_t i = 0; i < found.size(); ++i)
      std::tie(shards[unsure[i].index].first_record, ends[unsure[i].index]) = found[i];
    unsure.clear();
    bool is_sure = true;
    for (Shard& shard : shards) {
      is_sure = shard.begin == 0 || (is_sure && ends[shard.index - 1]);
      if (shard.begin == 0 || !ends[shard.index - 1] || ends[shard.index - 1] == shard.first_record)
        continue;
      if (!is_sure && round > rounds_abreast) continue;
      shard.first_record = ends[shard.index - 1];
      unsure.push_back(shard);
      is_sure = false;
    }
  }
  // Past a shard that could not be measured there are only guesses. Reading that one says why.
  for (bool is_sure = true; Shard & shard : shards) {
    is_sure = is_sure && (shard.begin == 0 || ends[shard.index - 1]);
    if (!is_sure) shard.first_record.reset();
  }
}

}  // namespace

bool read_measured_records(Input& input, const RecordFormat& format, Observer& observer,
                           VisitBytes visit) {
  detect_starts(input, format);
  bool has_read_all = true;
  const auto read_one_shard = [&](ShardReader& shard_reader, const ShardInfo& info) {
    if (info.shard.first_record)
      read_measured(shard_reader, format, *info.shard.first_record, visit);
    has_read_all &= info.shard.first_record.has_value();
  };
  input.read(observer, read_one_shard, nullptr, content_of(format));
  return has_read_all;
}

}  // namespace rankfold::detail
