// Sets the top words of two word counts side by side, with each word's rank in both.

#include <fmt/format.h>
#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

using Standing = std::pair<std::uint64_t, std::uint64_t>;  // a count, and a place from 0

Dataset<std::string, Standing> ranked(Job& job, const std::string& path) {
  const auto parse = [](const Row& row, auto& emit) {
    const auto count = parse_exactly<std::uint64_t>(row.text(1));
    if (!count) throw BadRecord("not a word and its count: " + excerpt(row.raw()));
    emit(row.text(0), *count);
  };
  return job.rows(job.input({path}), {.header = false}, {{"1"}, {"2"}})
      .map_reduce<std::string, std::uint64_t>(parse, std::plus{})
      .sort_by(largest_value)
      .with_positions();
}

struct Compare {
  static constexpr About about{"compare", "Compare the top words of two word counts",
                               "news.tsv medline.tsv --top 20"};
  std::uint64_t top = 20;

  void declare(Options& options) { options.add("--top N", top, "Words from each side"); }

  void run(Job& job) const {
    const auto& paths = job.settings().inputs;
    if (paths.size() != 2)
      throw UsageError("compare takes two word counts, as files or directories");
    const std::array sides{ranked(job, paths[0]), ranked(job, paths[1])};

    std::map<std::string,
             std::pair<std::array<std::optional<std::uint64_t>, 2>, std::array<double, 2>>>
        words;
    std::size_t in_tops = 0;
    for (const auto& side : sides) {
      for (const auto& entry :
           side.filter([&](const auto&, Standing at) { return at.second < top; }).broadcast()) {
        words[entry.first];
        ++in_tops;
      }
    }
    for (std::size_t side = 0; side < 2; ++side) {
      std::uint64_t total = 0;
      sides[side].for_each([&](const auto&, Standing at) { total += at.first; });
      total = std::max<std::uint64_t>(1, job.comm().sum(total));
      for (const auto& [word, at] :
           sides[side]
               .filter([&](const auto&any, Standing) { return words.contains(any); })
               .broadcast()) {
        words[word].first[side] = at.second + 1;
        words[word].second[side] = static_cast<double>(at.first) * 1e6 / static_cast<double>(total);
      }
    }

    std::vector<std::pair<std::string, decltype(words)::mapped_type>> lines(words.begin(),
                                                                            words.end());
    std::ranges::sort(lines, {}, [](const auto& line) {
      return std::pair(line.second.first[0].value_or(UINT64_MAX), line.second.first[1]);
    });
    Bytes text;
    text.append("word\trank_a\trank_b\tper_million_a\tper_million_b\n");
    for (const auto& line : lines) append_tsv_line(text, line);
    job.write(text.view());
    job.note(
        fmt::format("overlap: {} in both top {}", show_count(in_tops - words.size(), "word"), top));
  }
};

}  // namespace

Command jobs::compare() { return command<Compare>(); }
