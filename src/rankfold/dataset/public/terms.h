#pragma once

#include "rankfold/base/public/strings.h"
#include "rankfold/engine/engine.h"
#include "rankfold/engine/key_batch.h"
#include "rankfold/engine/key_table.h"
#include "rankfold/text/analyzer.h"
#include "rankfold/text/public/words.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold {

// Turns text into terms. What a run between white space becomes is remembered, so most of the
// text costs one table lookup, whatever the analysis.
class Terms : Immovable {
 public:
  Terms(detail::Engine& engine, const Analysis& analysis,
        const std::vector<std::string>& stop_words);

  // If the analysis needs Unicode and the text is not UTF-8, throws a BadRecord before any visit.
  template <class Visit>
  void for_each(std::string_view text, Visit&& visit) {
    if (!changes_words_) return for_each_word(text, visit);
    if (needs_unicode_) detail::require_utf8(text);
    const auto flush = [&] { for_each_word(look_up_runs(), visit); };
    for_each_word(text, [&](std::string_view run) {
      if (runs_.push(run, flush) + 1 == batch_size) flush();
    });
    flush();
  }

 private:
  static constexpr std::size_t batch_size = 512;

  // A run's terms, each followed by a space. A larger size means that `bytes` holds a place in
  // long_results_.
  struct Result {
    std::array<char, 15> bytes;
    std::uint8_t size;
  };

  // The terms of the waiting runs, as text: joining and splitting again needs no branch on how
  // many each run has.
  std::string_view look_up_runs();
  Result analyze(std::string_view run);
  std::size_t bytes() const { return known_.bytes() + 2 * long_results_.size(); }
  void make_room();

  detail::EngineRef engine_;
  bool changes_words_;
  bool needs_unicode_;
  std::size_t memory_;
  detail::Lease stems_;
  detail::Analyzer analyzer_;
  detail::KeyBatch<batch_size> runs_;
  detail::KeyTable<Result> known_;
  std::string long_results_;
  Bytes terms_;
};

}  // namespace rankfold
