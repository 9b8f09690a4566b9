#pragma once

// Cuts a piece into whole lines or whole words.

#include <vector>

#include "rankfold/formats/piece.h"
#include "rankfold/text/scan.h"

namespace rankfold {

enum class Cut { lines, words };

// Moves to the piece's first line or word. False if none starts in it.
bool skip_to_start(Piece& piece, Cut cut);

// From the current offset, gives blocks that end after a line end (or any white space), never
// between a CR and its LF. Cutting at words needs no line in memory.
void for_each_block(Piece& piece, Cut cut, FunctionRef<void(std::string_view)> visit);

// Gives each line that the piece owns. A BadRecord from `visit` rejects that line.
template <class Visit>
void read_lines(Piece& piece, Visit&& visit) {
  if (!skip_to_start(piece, Cut::lines)) return;
  for_each_block(piece, Cut::lines, [&](std::string_view block) {
    for_each_line(block, [&](std::string_view line) { piece.guard(line.data(), [&] { visit(line); }); });
  });
}

// As for_each_block at words, and counts the lines as the piece's records.
void read_text_blocks(Piece& piece, FunctionRef<void(std::string_view)> visit);

// The first lines of the head that are not blank. One that the head cuts short is left out,
// unless it is the only one.
std::vector<std::string_view> first_lines(const Piece& piece, std::size_t most);

}  // namespace rankfold
