// Counts the words near each word, by pairs or by stripes (Lin and Dyer, section 3.2).

#include <map>

#include "jobs.h"

namespace jobs {

using WordPair = std::pair<std::string, std::string>;
using PairCounts = Dataset<WordPair, std::uint64_t>;

// Emits a table of neighbours for each word, and adds the tables.
PairCounts count_by_stripes(Job& job, const Source<TextRecord>& records, Terms& terms,
                            std::size_t window) {
  // Under a small budget, a frequent word's stripe would not fit in one piece. A run that
  // resumes may have any budget.
  using Slice = std::pair<std::string, std::size_t>;
  const Settings& settings = job.settings();
  const std::size_t memory = settings.checkpointing.directory.empty() ? settings.memory : 24 * mib;
  const std::size_t slices = std::max<std::size_t>(1, 2 * gib / memory);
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
  const auto pairs =
      records.map_reduce<Slice, Bag>(emit_stripes, add).map<WordPair, std::uint64_t>(flatten);
  return slices == 1 ? pairs : pairs.sort_by_key();
}

}  // namespace jobs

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
