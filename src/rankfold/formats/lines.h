#pragma once

// Cuts a shard into whole lines or whole words.

#include <vector>

#include "rankfold/formats/shard_reader.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {

enum class Cut { lines, words };

// The length of `text` through its last line end or white space, but not into a possible CRLF.
std::size_t through_last_cut(std::string_view text, Cut cut);

// Moves to the shard's first line or word. False if none starts in it.
bool skip_to_start(ShardReader& shard, Cut cut);

// From the current offset, gives blocks that end after a line end (or any white space), never
// between a CR and its LF. Cutting at words needs no line in memory.
void for_each_block(ShardReader& shard, Cut cut, FunctionRef<void(std::string_view)> visit);

// Gives each line that the shard owns. A BadRecord from `visit` rejects that line. Pass
// `first_line` where it is known.
template <class Visit>
void read_lines(ShardReader& shard, Visit&& visit, std::uint64_t first_line = 1) {
  if (!skip_to_start(shard, Cut::lines)) return;
  if (first_line > 1) shard.know_line(shard.offset(), first_line);
  for_each_block(shard, Cut::lines, [&](std::string_view block) {
    for_each_line(block,
                  [&](std::string_view line) { shard.guard(line.data(), [&] { visit(line); }); });
  });
}

// Gives the shard's blocks, and counts the lines as its records.
void read_text_blocks(ShardReader& shard, Cut cut, FunctionRef<void(std::string_view)> visit);

// The first lines of the head that are not blank. One that the head cuts short is left out,
// unless it is the only one.
std::vector<std::string_view> first_lines(const ShardReader& shard, std::size_t most);

// Whether at least half of the first lines pass a test, so that one bad record hides no format.
bool most_lines(const ShardReader& shard, FunctionRef<bool(std::string_view)> test);

}  // namespace rankfold::detail
