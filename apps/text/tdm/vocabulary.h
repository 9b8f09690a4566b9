#pragma once

#include <fmt/format.h>

#include "text/tdm/matrix.h"

namespace jobs {

// Which terms get a column.
struct Pruning {
  std::uint64_t least = 1;
  double largest_share = 1;

  void declare(Options& options) {
    options.add("--min-documents N", least, "Keep a term that so many documents have");
    options.add("--max-documents FRACTION", largest_share, std::pair(0.0, 1.0),
                "Keep a term that at most this share of them have");
  }

  // Each such term, with the number of documents that have it.
  Vocabulary vocabulary_of(const DocumentTerms& documents) const {
    const auto count_document = [](const std::string&, const TermsPiece& piece, auto& emit) {
      piece.terms.for_each([&](std::string_view term, std::uint64_t) { emit(term, 1); });
    };
    Vocabulary all =
        documents.pieces.map_reduce<std::string, std::uint64_t>(count_document, std::plus{});
    if (least <= 1 && largest_share == 1) return all;
    const double most = largest_share * static_cast<double>(documents.count);
    Vocabulary kept = all.filter([&](const std::string&, std::uint64_t count) {
      return count >= least && static_cast<double>(count) <= most;
    });
    if (kept.size() > 0 || all.size() == 0) return kept;
    throw Error(
        fmt::format("no term is in at least {} and at most {:g} of the {}; see --min-documents and "
                    "--max-documents",
                    least, most, show_count(documents.count, "document")));
  }
};

}  // namespace jobs
