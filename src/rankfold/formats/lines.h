#pragma once

// Cuts a piece into whole lines or whole words.

#include <vector>

#include "rankfold/formats/shard_reader.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"

namespace rankfold::detail {

enum class Cut { lines, words };

// The length of `text` through its last line end or white space, but not into a possible CRLF.
std::size_t through_last_cut(std::string_view text, Cut cut);

// Moves to the piece's first line or word. False if none starts in it.
bool skip_to_start(Piece& piece, Cut cut);

// From the current offset, gives blocks that end after a line end (or any white space), never
// between a CR and its LF. Cutting at words needs no line in memory.
void for_each_block(Piece& piece, Cut cut, FunctionRef<void(std::string_view)> visit);

// Gives each line that the piece owns. A BadRecord from `visit` rejects that line. Pass
// `first_line` where it is known.
template <class Visit>
void read_lines(Piece& piece, Visit&& visit, std::uint64_t first_line = 1) {
  if (!skip_to_start(piece, Cut::lines)) return;
  if (first_line > 1) piece.know_line(piece.offset(), first_line);
  for_each_block(piece, Cut::lines, [&](std::string_view block) {
    for_each_line(block,
                  [&](std::string_view line) { piece.guard(line.data(), [&] { visit(line); }); });
  });
}

// Gives the piece's blocks, and counts the lines as its records.
void read_text_blocks(Piece& piece, Cut cut, FunctionRef<void(std::string_view)> visit);

// The first lines of the head that are not blank. One that the head cuts short is left out,
// unless it is the only one.
std::vector<std::string_view> first_lines(const Piece& piece, std::size_t most);

// Whether at least half of the first lines pass a test, so that one bad record hides no format.
bool most_lines(const Piece& piece, FunctionRef<bool(std::string_view)> test);

}  // namespace rankfold::detail
