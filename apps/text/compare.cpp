// Sets the top words of two word counts side by side, with each word's rank in both.

#include <fmt/format.h>

#include "jobs.h"

namespace jobs {

using Standing =
    std::pair<std::uint64_t, double>;  // a word's rank from 1, and its count per million

// Reads a word count.
Dataset<std::string, Standing> standings(Job& job, const std::string& path) {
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

using namespace jobs;

namespace {

using Sides = std::pair<std::optional<Standing>, std::optional<Standing>>;

std::array<std::uint64_t, 2> ranks_of(const std::string& /*word*/, const Sides& sides) {
  return {sides.first ? sides.first->first : UINT64_MAX,
          sides.second ? sides.second->first : UINT64_MAX};
}

auto cells_of(const Sides& sides) {
  const auto rank = [](const auto& side) {
    return side ? std::optional(Numeral{fmt::to_string(side->first)}) : std::nullopt;
  };
  const auto rate = [](const auto& side) { return side ? side->second : 0; };
  return std::tuple(rank(sides.first), rank(sides.second), rate(sides.first), rate(sides.second));
}

struct Compare {
  static constexpr About about{"compare", "Compare the top words of two word counts",
                               "news.tsv medline.tsv --top 20",
                               "word,rank_a,rank_b,per_million_a,per_million_b"};
  std::uint64_t top = 20;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--top N", top, "Words from each side");
  }

  void run(Job& job) const {
    const std::vector<std::string>& paths = job.settings().inputs;
    if (paths.size() != 2)
      throw UsageError("compare takes two word counts, as files or directories");
    const auto in_one = [&](auto& word, auto& sides) {
      return std::ranges::min(ranks_of(word, sides)) <= top;
    };
    const auto in_both = [&](auto& word, auto& sides) {
      return sides.first && sides.second && std::ranges::max(ranks_of(word, sides)) <= top;
    };
    const auto first = standings(job, paths[0]);
    const auto words = first.outer_join(standings(job, paths[1])).filter(in_one);
    const std::uint64_t shared = words.filter(in_both).size();
    job.note(fmt::format("overlap: {} in both top {}", show_count(shared, "word"), top));
    words.sort_by(ranks_of).map_values(cells_of).write(job.output(),
                                                       Columns{.names = {}, .in_tsv = true});
  }
};

}  // namespace

Command jobs::compare() { return command<Compare>(); }
