#pragma once

#include <map>

#include "jobs.h"

namespace jobs {

using WordPair = std::pair<std::string, std::string>;
using PairCounts = Dataset<WordPair, std::uint64_t>;

// Emits a table of neighbours for each word, and adds the tables.
inline PairCounts count_by_stripes(Job& job, const Source<TextRecord>& records, Terms& terms,
                                   std::size_t window) {
  // Under a small budget, a frequent word's stripe would not fit in one piece. A run that
  // resumes may have any budget.
  using Slice = std::pair<std::string, std::size_t>;
  const Settings& settings = job.settings();
  const std::size_t memory = settings.checkpointing.directory.empty() ? settings.memory : 24 * mib;
  const std::size_t slices = std::max<std::size_t>(1, 2 * gib / memory);
  const auto emit_stripes = [&](const TextRecord& record, auto& emit) {
    for_each_window(terms, record.text, window, [&](const Window& at) {
      std::map<std::size_t, Bag> parts;
      at.for_each_neighbour(
          [&](std::string_view other) { parts[hash_bytes(other) % slices].add(other, 1); });
      for (auto& [slice, stripe] : parts) emit(std::pair(at.word(), slice), std::move(stripe));
    });
  };
  Tally tally(job.engine());
  const auto add = [&](Bag& total, const Bag& more) { tally.merge(total, more); };
  const auto flatten = [&](const auto& key, const Bag& stripe, auto& emit) {
    tally.add(stripe);
    tally.drain(1, [&](const Bag& counted) {
      for (const auto& [other, count] : counted.sorted())
        emit(std::pair(std::string_view(key.first), other), count);
    });
  };
  const auto pairs =
      records.map_reduce<Slice, Bag>(emit_stripes, add).map<WordPair, std::uint64_t>(flatten);
  return slices == 1 ? pairs : pairs.sort_by_key();
}

}  // namespace jobs
