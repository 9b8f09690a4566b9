// Counts how often each word occurs.

#include "jobs.h"

using namespace jobs;

namespace {

struct WordCount {
  static constexpr About about{
      "wordcount", "Count how often each word occurs",
      "corpus/ -o counts.tsv\n'news/*.gz' --tokens words --lowercase --top 20", "word,count"};
  std::optional<std::uint64_t> top;
  std::size_t length = 1;
  Combining combining = Combining::in_mapper;
  TextFormat format;
  Analysis analysis;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--top N", top, "Only the N most frequent words, most frequent first");
    options.add("--ngrams N", length, std::pair<std::size_t, std::size_t>(1, 100),
                "Count runs of so many words");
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
    Ngrams ngrams(terms, length);
    const auto count_ngrams = [&](const TextRecord& record, auto& emit) {
      ngrams.for_each(record.text, [&](std::string_view ngram) { emit(ngram, 1); });
    };
    const auto count = [&](const auto& source, const auto& mapper) {
      return source.template map_reduce<std::string, std::uint64_t>(mapper, std::plus{}, combining);
    };
    const auto counts = length == 1 ? count(job.text(format), count_words)
                                    : count(job.records(format), count_ngrams);
    (top ? counts.top(top, largest_value) : counts.sort_by_key()).write(job.output());
  }
};

}  // namespace

Command jobs::wordcount() { return command<WordCount>(); }
