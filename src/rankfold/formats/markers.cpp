// The three kinds of marked records, on ShardReader's search for a marker.

#include "rankfold/formats/markers.h"

#include <fmt/format.h>

#include "rankfold/base/public/strings.h"

namespace rankfold::detail {
namespace {

std::size_t next_mark(ShardReader& shard, StartMarker mark, std::size_t from) {
  std::size_t at = shard.find_marker(mark.text, from);
  while (mark.starts_line && at != npos && at > 0 && !is_line_end(shard.view()[at - 1]))
    at = shard.find_marker(mark.text, at + 1);
  return at;
}

// For a shard that is not the first. False if no chunk starts in it.
bool skip_to_mark(ShardReader& shard, StartMarker mark) {
  if (!mark.starts_line) {
    shard.skip_to(shard.begin());
    return shard.skip_to_marker(mark.text);
  }
  for (shard.skip_to(shard.begin() - 1); shard.offset() < shard.end(); shard.consume(1)) {
    const std::string_view start = shard.peek(mark.text.size() + 1);
    if (start.empty()) break;
    if (!is_line_end(start[0]) || start.substr(1) != mark.text) continue;
    shard.consume(1);
    return true;
  }
  return false;
}

// A delimiter can overlap itself, as "\n\n" does in three line ends. Which match counts then
// depends on all before it. A match that no earlier one overlaps always counts, so a shard starts
// after its first such match.
bool is_sure_place(std::string_view bytes, std::size_t at, std::string_view delimiter) {
  const std::size_t from = at - std::min(at, delimiter.size() - 1);
  return bytes.find(delimiter, from) == at;
}

bool skip_to_sure_place(ShardReader& shard, std::string_view delimiter) {
  const std::size_t context = delimiter.size() - 1;
  shard.skip_to(shard.begin() - std::min<std::uint64_t>(shard.begin(), context));
  for (std::uint64_t from = shard.begin(); from < shard.end();) {
    const std::size_t at = shard.view().find(delimiter, from - shard.offset());
    if (at != npos && is_sure_place(shard.view(), at, delimiter)) {
      const bool is_own = shard.offset() + at < shard.end();
      shard.consume(at + delimiter.size());
      return is_own;
    }
    const std::size_t searched = shard.view().size() - std::min(shard.view().size(), context);
    from = std::max(from, shard.offset() + (at != npos ? at + 1 : searched));
    const std::size_t passed = std::min<std::uint64_t>(from - shard.offset(), shard.view().size());
    shard.consume(passed - std::min(passed, context));
    if (at == npos && !shard.fill()) break;
  }
  return false;
}

}  // namespace

std::size_t StartMarker::before_last(std::string_view bytes) const {
  std::size_t at = bytes.rfind(text);
  while (starts_line && at != npos && at > 0 && !is_line_end(bytes[at - 1]))
    at = bytes.rfind(text, at - 1);
  return at == npos ? 0 : at;
}

void read_marked_chunks(ShardReader& shard, StartMarker mark,
                        FunctionRef<void(const MarkedChunk&)> visit) {
  const auto give = [&](bool is_lead) {
    const std::size_t length = next_mark(shard, mark, is_lead ? 0 : 1);
    const std::string_view text = shard.view().substr(0, length);
    visit({text, is_lead, length == npos && shard.can_reach_stream_end()});
    shard.consume(text.size());
  };
  if (shard.is_first()) {
    give(true);
  } else if (!skip_to_mark(shard, mark)) {
    return;
  }
  while (shard.offset() < shard.end() && !shard.peek(1).empty()) give(false);
}

void read_between(ShardReader& shard, std::string_view delimiter, VisitBytes visit) {
  if (!shard.is_first() && !skip_to_sure_place(shard, delimiter)) return;
  // The last delimiter and what follows it, to tell whether the next place is sure.
  std::string recent(delimiter);
  bool follows_delimiter = !shard.is_first();
  for (bool more = true; more;) {
    const std::size_t at = shard.find_marker(delimiter);
    if (at == npos) {
      if (!shard.view().empty()) shard.give(shard.view(), visit);
      return;
    }
    shard.give(shard.view().substr(0, at), visit);
    if (shard.offset() + at >= shard.end()) {
      const std::size_t context = std::min(at, delimiter.size());
      const std::size_t kept = follows_delimiter && at == context ? delimiter.size() : 0;
      recent.assign(delimiter, 0, kept)
          .append(shard.view().substr(at - context, context + delimiter.size()));
      more = !is_sure_place(recent, kept + context, delimiter);
    }
    follows_delimiter = true;
    shard.consume(at + delimiter.size());
  }
}

void read_marked_records(ShardReader& shard, std::string_view begin, std::string_view end,
                         VisitBytes visit) {
  shard.skip_to(shard.begin());
  while (shard.skip_to_marker(begin) && shard.offset() < shard.end()) {
    const std::size_t at = shard.find_marker(end);
    if (at == npos) {
      throw Error(fmt::format("{}: the record that starts with {} here has no {}",
                              shard.place_of(shard.view().data()), excerpt(begin), excerpt(end)));
    }
    visit(shard.view().substr(0, at + end.size()));
    ++shard.records;
    shard.consume(at + end.size());
  }
}

}  // namespace rankfold::detail
