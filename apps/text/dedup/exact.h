#pragma once

#include "text/dedup/documents.h"

namespace jobs {

// Texts are equal if their hashes of 128 bits are.
inline void exact_print(std::string_view text, std::string& print) {
  append_bytes(print, long_hash(text));
}

inline Duplicates exact_duplicates(const Documents& documents) {
  const auto by_hash = [](Nothing, const std::pair<Document, Position>& placed, auto& emit) {
    if (!placed.first.print.empty()) emit(placed.first.print, placed.second);
  };
  const auto after_first = [](const std::string&, auto& positions, auto& emit) {
    std::optional<Position> first;
    for (const Position position : positions)
      first ? emit(position, *first) : void(first = position);
  };
  return documents.with_positions()
      .group<std::string, Position>(by_hash)
      .reduce<Position, Position>(after_first);
}

}  // namespace jobs
