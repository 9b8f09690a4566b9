// Counts the words near each word, in two ways (Lin and Dyer, section 3.2). Pairs emits a count for
// each word and neighbour. Stripes emits a table of neighbours for each word, and adds the tables.

#include <rankfold/rankfold.h>

#include "jobs.h"

using namespace rankfold;

namespace {

using WordPair = std::pair<std::string, std::string>;

struct Cooccur {
  static constexpr About about{"cooccur", "Count which words stand near each other",
                               "corpus/ --window 3 --lowercase -o pairs.tsv"};
  std::size_t window = 2;
  bool stripes = false;
  TextFormat format;
  Analysis analysis;

  void declare(Options& options) {
    options.add("--window N", window, std::pair<std::size_t, std::size_t>(1, 10000),
                "Words on each side");
    options.choice("--method", stripes, {{"stripes", true}, {"pairs", false}}, "The algorithm");
    declare_options(options, format);
    declare_options(options, analysis);
  }

  Dataset<WordPair, std::uint64_t> by_pairs(Job& job, Terms& terms) const {
    const auto emit_pairs = [&](const TextRecord& record, auto& emit) {
      for_each_window(terms, record.text, window, [&](const Window& at) {
        at.for_each_neighbour(
            [&](std::string_view other) { emit(std::pair(at.word(), other), 1); });
      });
    };
    return job.records(format).map_reduce<WordPair, std::uint64_t>(emit_pairs, std::plus{});
  }

  Dataset<WordPair, std::uint64_t> by_stripes(Job& job, Terms& terms) const {
    // Under a small budget, a frequent word's stripe would not fit in one piece.
    using Slice = std::pair<std::string, std::size_t>;
    const std::size_t slices = std::max<std::size_t>(1, 2 * gib / job.settings().memory);
    const auto emit_stripes = [&](const TextRecord& record, auto& emit) {
      for_each_window(terms, record.text, window, [&](const Window& at) {
        std::map<std::size_t, Bag> parts;
        at.for_each_neighbour(
            [&](std::string_view other) { parts[hash_bytes(other) % slices].add(other, 1); });
        for (auto& [slice, stripe] : parts) emit(std::pair(at.word(), slice), std::move(stripe));
      });
    };
    Tally tally(job.engine());
    const auto add = [&](Bag& total, const Bag& more) { tally.merge(total, more); };
    const auto flatten = [&](const auto& key, const Bag& stripe, auto& emit) {
      tally.add(stripe);
      tally.drain(1, [&](const Bag& counted) {
        for (const auto& [other, count] : counted.sorted())
          emit(std::pair(std::string_view(key.first), other), count);
      });
    };
    const auto pairs = job.records(format)
                           .map_reduce<Slice, Bag>(emit_stripes, add)
                           .map<WordPair, std::uint64_t>(flatten);
    return slices == 1 ? pairs : pairs.sort_by_key();
  }

  void run(Job& job) const {
    Terms terms = job.terms(analysis);
    (stripes ? by_stripes(job, terms) : by_pairs(job, terms)).write(job.output());
  }
};

}  // namespace

Command jobs::cooccur() { return command<Cooccur>(); }
