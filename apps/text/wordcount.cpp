// Counts how often each word occurs.

#include "jobs.h"

using namespace jobs;

namespace {

struct WordCount {
  static constexpr About about{
      "wordcount", "Count how often each word occurs",
      "corpus/ -o counts.tsv\n'news/*.gz' --tokens words --lowercase --top 20", "word,count"};
  std::optional<std::uint64_t> top;
  Combining combining = Combining::in_mapper;
  TextFormat format;
  Analysis analysis;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--top N", top, "Only the N most frequent words, most frequent first");
    options.choice("--combine", combining,
                   {{"in-mapper", Combining::in_mapper}, {"none", Combining::none}},
                   "Whether ranks add up counts before sending them");
    declare_options(options, format);
    declare_options(options, analysis);
  }

  void run(Job& job) const {
    Terms terms = job.terms(analysis);
    const auto count_words = [&](std::string_view text, auto& emit) {
      terms.for_each(text, [&](std::string_view word) { emit(word, 1); });
    };
    const auto counts = job.text(format).map_reduce<std::string, std::uint64_t>(
        count_words, std::plus{}, combining);
    (top ? counts.top(top, largest_value) : counts.sort_by_key()).write(job.output());
  }
};

}  // namespace

Command jobs::wordcount() { return command<WordCount>(); }
