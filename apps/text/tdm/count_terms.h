#pragma once

#include <map>

#include "jobs.h"
#include "text/tdm/matrix.h"

namespace jobs {

// Each document's terms that occur at least `min_count` times. Records with one id are one
// document.
inline DocumentTerms count_terms(Job& job, const TextFormat& format, const Analysis& analysis,
                                 std::uint64_t min_count) {
  Tally tally(job.engine());
  const auto by_document = [&] {
    Terms terms = job.terms(analysis);
    const auto count_record = [&](const TextRecord& record, auto& emit) {
      terms.for_each(record.text, [&](std::string_view term) { tally.add(term); });
      tally.drain(1, [&](const Bag& bag) { emit(record.id, bag); });
    };
    return job.records(format, Grain::words).group<std::string, Bag>(count_record);
  };
  TermsPiece piece;
  piece.rank = static_cast<std::size_t>(job.comm().rank());
  using ByRank = std::map<std::size_t, std::uint64_t>;
  Accumulator documents(job.engine(), ByRank(), [](ByRank a, ByRank b) {
    a.merge(b);
    return a;
  });
  const auto add_records = [&](const std::string& id, auto& bags, auto& emit) {
    for (const Bag& bag : bags) tally.add(bag);
    piece.is_first = true;
    tally.drain(min_count, [&](const Bag& bag) {
      piece.terms.clear();
      piece.terms.add(bag);
      emit(id, piece);
      piece.is_first = false;
    });
    (*documents)[piece.rank] = ++piece.place;
  };
  const auto pieces = by_document().reduce<std::string, TermsPiece>(add_records);
  // Ranks reduce ranges of ids in order, so their places follow each other.
  std::vector<std::uint64_t> first_rows;
  std::uint64_t before = 0;
  for (const auto& [rank, count] : documents.total()) {
    first_rows.resize(rank + 1, before);
    before += count;
  }
  return {pieces, first_rows, before};
}

}  // namespace jobs
