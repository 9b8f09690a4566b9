#pragma once

#include "jobs.h"

namespace jobs {

using Standing =
    std::pair<std::uint64_t, double>;  // a word's rank from 1, and its count per million

// Reads a word count.
inline Dataset<std::string, Standing> standings(Job& job, const std::string& path) {
  const auto parse = [](const Row& row, auto& emit) {
    const auto count = parse_exactly<std::uint64_t>(Number::text_of(row.number(1).key()));
    if (!count) throw BadRecord("not a word and its count: " + excerpt(row.raw()));
    emit(row.text(0), *count);
  };
  const auto counts = job.rows(job.input({path}), {.header = false},
                               {{"1", Field::Use::text, "the word", "word|key|value"},
                                {"2", Field::Use::number, "the count", "count|value"}})
                          .map_reduce<std::string, std::uint64_t>(parse, std::plus{});
  const double total = std::max(1.0, static_cast<double>(counts.sum()));
  return counts.sort_by(largest_value).with_positions().map_values([&](const auto& placed) {
    return Standing(placed.second + 1, static_cast<double>(placed.first) * 1e6 / total);
  });
}

}  // namespace jobs
