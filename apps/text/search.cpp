// Counts how often a pattern occurs in each document, or lists the lines that have it.

#include "jobs.h"

namespace jobs {

// What to look for.
struct SearchPattern {
  std::string pattern;
  bool is_regular = false;
  bool any_case = false;
  bool whole_words = false;

  void declare(Options& options) {
    options.add("PATTERN", pattern, "Literal text, or with -E a regular expression").required();
    options.flag("-E,--regex", is_regular, "The pattern is a regular expression, in RE2's syntax");
    options.flag("-i,--ignore-case", any_case, "In any letter case");
    options.flag("-w,--whole-words", whole_words, "With no letter, digit or _ beside it");
  }

  Matcher matcher() const {
    return {pattern, any_case, whole_words,
            is_regular ? Matcher::Syntax::regular : Matcher::Syntax::literal};
  }
  bool spans_lines() const { return !is_regular && std::ranges::any_of(pattern, is_line_end); }

  std::string nothing_found() const {
    const bool looks_regular = !is_regular && pattern.find_first_of("\\^$*+?|[({.") != npos;
    return "nothing matches " + excerpt(pattern) +
           (looks_regular ? ", which was taken literally; for a regular expression, add -E" : "");
  }
};

}  // namespace jobs

using namespace jobs;

namespace {

struct Search {
  static constexpr About about{
      "search", "Count a pattern's occurrences in each document",
      "-i -w system articles.tsv --top 10\n-E 'error [0-9]+' logs/ --lines", "document,count"};
  SearchPattern query;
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
