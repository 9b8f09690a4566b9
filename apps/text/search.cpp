// Counts how often a literal pattern occurs in each document.

#include "jobs.h"

using namespace jobs;

namespace {

struct Search {
  static constexpr About about{"search", "Count a pattern's occurrences in each document",
                               "-i -w system articles.tsv --top 10", "document,count"};
  std::string pattern;
  bool any_case = false;
  bool whole_words = false;
  std::optional<std::uint64_t> top;
  TextFormat format{.json_as_text = true};

  void declare(Options& options) {
    options.resumable = true;
    options.add("PATTERN", pattern, "Literal text").required();
    options.flag("-i,--ignore-case", any_case, "In any letter case");
    options.flag("-w,--whole-words", whole_words, "With no letter, digit or _ beside it");
    options.add("--top N", top, "Only the N documents with most");
    declare_options(options, format);
  }

  void run(Job& job) const {
    Matcher matcher(pattern, any_case, whole_words);
    const auto count_matches = [&](const TextRecord& record, auto& emit) {
      if (const std::uint64_t matches = matcher.count(record.text); matches > 0)
        emit(record.id, matches);
    };
    const Grain grain = std::ranges::any_of(pattern, is_line_end) ? Grain::record : Grain::lines;
    job.records(format, grain)
        .map_reduce<std::string, std::uint64_t>(count_matches, std::plus{})
        .top(top, largest_value)
        .write(job.output());
  }
};

}  // namespace

Command jobs::search() { return command<Search>(); }
