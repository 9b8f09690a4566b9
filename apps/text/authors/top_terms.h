#pragma once

#include "jobs.h"

namespace jobs {

using AuthorTerm = std::pair<std::string, std::string>;
using TermCounts = Dataset<AuthorTerm, std::uint64_t>;

// Each author's terms, most frequent first.
inline TermCounts top_terms(const TermCounts& counts, std::optional<std::uint64_t> top) {
  using Ranked = std::pair<Descending<std::uint64_t>, std::string>;
  const auto by_author = [](const AuthorTerm& key, std::uint64_t count, auto& emit) {
    emit(key.first, Ranked({count}, key.second));
  };
  const auto take_top = [&](const std::string& name, auto& ranked, auto& emit) {
    for (std::uint64_t taken = 0; const auto& [count, term] : ranked) {
      if (taken == top) break;
      emit(AuthorTerm(name, term), count.value);
      ++taken;
    }
  };
  return counts.group<std::string, Ranked>(by_author, {.sort_values = true})
      .reduce<AuthorTerm, std::uint64_t>(take_top);
}

}  // namespace jobs
