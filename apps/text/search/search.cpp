// Counts how often a pattern occurs in each document, or lists the lines that have it.

#include "text/search/query.h"

using namespace jobs;

namespace {

struct Search {
  static constexpr About about{
      "search", "Count a pattern's occurrences in each document",
      "-i -w system articles.tsv --top 10\n-E 'error [0-9]+' logs/ --lines", "document,count"};
  Query query;
  bool lists_lines = false;
  std::optional<std::uint64_t> top;
  TextFormat format{.json_as_text = true};

  void declare(Options& options) {
    options.resumable = true;
    query.declare(options);
    options.flag("--lines", lists_lines, "List the lines that match, in input order");
    options.add("--top N", top, "Only the N documents with most, or the first N lines");
    declare_options(options, format);
  }

  void run(Job& job) const {
    if (lists_lines && query.spans_lines())
      throw UsageError("--lines needs a pattern within one line");
    Matcher matcher = query.matcher();
    const auto count_matches = [&](const TextRecord& record, auto& emit) {
      if (const std::uint64_t matches = matcher.count(record.text); matches > 0)
        emit(record.id, matches);
    };
    const auto list_lines = [&](const TextRecord& record, auto& emit) {
      matcher.for_each_matching_line(record.text,
                                     [&](std::string_view line) { emit(record.id, line); });
    };
    const auto records = job.records(format, query.spans_lines() ? Grain::record : Grain::lines);
    if (lists_lines) {
      const auto lines = records.map<std::string, std::string>(list_lines);
      if (lines.size() == 0) job.note(query.nothing_found());
      return (top ? lines.take(*top) : lines).write(job.output(), Columns{{"document", "line"}});
    }
    const auto counts = records.map_reduce<std::string, std::uint64_t>(count_matches, std::plus{});
    if (counts.size() == 0) job.note(query.nothing_found());
    counts.top(top, largest_value).write(job.output());
  }
};

}  // namespace

Command jobs::search() { return command<Search>(); }
