// Counts the words near each word, by pairs or by stripes (Lin and Dyer, section 3.2).

#include "text/cooccur/stripes.h"

using namespace jobs;

namespace {

struct Cooccur {
  static constexpr About about{"cooccur", "Count which words stand near each other",
                               "corpus/ --window 3 --lowercase -o pairs.tsv",
                               "word,neighbour,count"};
  std::size_t window = 2;
  bool stripes = false;
  std::optional<std::uint64_t> top;
  TextFormat format;
  Analysis analysis;

  void declare(Options& options) {
    options.resumable = true;
    options.add("--window N", window, std::pair<std::size_t, std::size_t>(1, 10000),
                "Words on each side");
    options.add("--top N", top, "Only the N most frequent pairs, most frequent first");
    options.choice("--method", stripes, {{"stripes", true}, {"pairs", false}}, "The algorithm");
    declare_options(options, format);
    declare_options(options, analysis);
  }

  PairCounts count_by_pairs(const Source<TextRecord>& records, Terms& terms) const {
    const auto emit_pairs = [&](const TextRecord& record, auto& emit) {
      for_each_window(terms, record.text, window, [&](const Window& at) {
        at.for_each_neighbour(
            [&](std::string_view other) { emit(std::pair(at.word(), other), 1); });
      });
    };
    return records.map_reduce<WordPair, std::uint64_t>(emit_pairs, std::plus{});
  }

  void run(Job& job) const {
    Terms terms = job.terms(analysis);
    const auto records = job.records(format);
    const PairCounts counts =
        stripes ? count_by_stripes(job, records, terms, window) : count_by_pairs(records, terms);
    (top ? counts.top(top, largest_value) : counts).write(job.output());
  }
};

}  // namespace

Command jobs::cooccur() { return command<Cooccur>(); }
