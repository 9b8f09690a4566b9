#include "rankfold/input/measured_records.h"

#include <map>

namespace rankfold::detail {
namespace {

using Offset = std::optional<std::uint64_t>;

Content content_of(const RecordFormat& format) {
  return format.binary ? Content::binary : Content::text;
}

// A shard's records start where those of the one before it end. So that ranks need not wait in
// line, each measures from a guess, and again if its neighbour's end says otherwise. When nothing
// changes any more, every start follows from the file's first byte, however bad the guesses were.
std::vector<Offset> settle_starts(Input& input, const RecordFormat& format) {
  const std::vector<Shard>& shards = input.shards();
  const auto is_followed = [](const Shard& shard) { return shard.end < shard.file.bytes; };
  std::vector<Offset> starts(shards.size());
  std::map<std::uint32_t, Offset> own_ends;
  const auto measure_from = [&](const Shard& shard, Offset start) {
    starts[input.position_of(shard)] = start;
    if (!is_followed(shard) || !start) return;
    input.look(
        shard, [&](Piece& piece) { own_ends[shard.index] = try_measuring(piece, format, *start); },
        content_of(format));
  };
  for (const Shard& shard : shards) {
    Offset guess = shard.begin == 0 ? Offset(0) : std::nullopt;
    if (!guess && is_followed(shard))
      input.look(
          shard, [&](Piece& piece) { guess = guess_start(piece, format); }, content_of(format));
    measure_from(shard, guess);
  }
  std::map<std::uint32_t, Offset> ends;
  for (bool changed = true; input.comm().any(changed);) {
    ends.clear();
    for (auto& of_rank : input.comm().all_gather(own_ends)) ends.merge(of_rank);
    changed = false;
    for (const Shard& shard : shards) {
      if (shard.begin == 0) continue;
      const auto own = own_ends.find(shard.index - 1);
      const Offset end_before = own != own_ends.end() ? own->second : ends[shard.index - 1];
      if (!end_before || end_before == starts[input.position_of(shard)]) continue;
      measure_from(shard, end_before);
      changed = true;
    }
  }
  // Past a shard that could not be measured there are only guesses. Reading that one says why.
  std::uint64_t first_unsure = UINT64_MAX;
  for (const Shard& shard : shards) {
    if (shard.begin > 0 && !ends[shard.index - 1])
      first_unsure = std::min<std::uint64_t>(first_unsure, shard.index);
  }
  first_unsure = input.comm().min(first_unsure);
  for (const Shard& shard : shards) {
    if (shard.index >= first_unsure) starts[input.position_of(shard)].reset();
  }
  return starts;
}

}  // namespace

bool read_measured_records(Input& input, const RecordFormat& format, Listener& listener,
                           VisitBytes visit) {
  const std::vector<Offset> starts = settle_starts(input, format);
  const auto read_piece = [&](Piece& piece, const Shard& shard) {
    const Offset start = starts[input.position_of(shard)];
    if (start) read_measured(piece, format, *start, visit);
  };
  input.read(listener, read_piece, content_of(format));
  return std::ranges::count(starts, Offset()) == 0;
}

}  // namespace rankfold::detail
