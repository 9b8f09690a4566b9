// Counts how often each word occurs.

#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

struct WordCount {
  static constexpr About about{"wordcount", "Count how often each word occurs",
                               "corpus/ -o counts.tsv\n'news/*.gz' --top 20"};
  std::optional<std::uint64_t> top;
  Combining combining = Combining::in_mapper;

  void declare(Options& options) {
    options.add("--top N", top, "Only the N most frequent words, most frequent first");
    options.choice("--combine", combining, {{"in-mapper", Combining::in_mapper}, {"none", Combining::none}},
                   "Whether ranks add up counts before sending them");
  }

  void run(Job& job) const {
    const auto count_words = [](std::string_view text, auto& emit) {
      for_each_word(text, [&](std::string_view word) { emit(word, 1); });
    };
    const auto counts = job.text().map_reduce<std::string, std::uint64_t>(count_words, std::plus{}, combining);
    (top ? counts.top(top, largest_value) : counts.sort_by_key()).write(job.output());
  }
};

}  // namespace

Command jobs::wordcount() { return command<WordCount>(); }
