#pragma once

#include "rankfold/base/strings.h"
#include "rankfold/mapreduce/engine.h"
#include "rankfold/mapreduce/key_batch.h"
#include "rankfold/mapreduce/key_table.h"
#include "rankfold/text/analyzer.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold {

// Turns text into terms. What a run between white space becomes is remembered, so most of the
// text costs one table lookup, whatever the analysis.
class Terms : Immovable {
 public:
  Terms(Engine& engine, const Analysis& analysis, const std::vector<std::string>& stop_words);

  // If the analysis needs Unicode and the text is not UTF-8, throws a BadRecord before any visit.
  template <class Visit>
  void for_each(std::string_view text, Visit&& visit) {
    if (!changes_words_) return for_each_word(text, visit);
    if (needs_unicode_) require_utf8(text);
    const auto flush = [&] {
      runs_.look_up(known_, [&](std::size_t, const PackedKey& run, auto& slot) {
        if (slot.key.empty()) [[unlikely]]
          known_.fill(slot, run, analyze(run.view()));
        const Result& result = slot.value;
        if (result.size <= result.bytes.size()) [[likely]] {
          if (result.size > 0) visit(std::string_view(result.bytes.data(), result.size));
          return;
        }
        for (std::string_view rest = several_in(result); !rest.empty();)
          visit(take_until(rest, " "));
      });
      if (!known_.has_room_for(batch_size) || bytes() > memory_) make_room();
    };
    for_each_word(text, [&](std::string_view run) {
      if (runs_.push(run, flush) + 1 == batch_size) flush();
    });
    flush();
  }

 private:
  static constexpr std::size_t batch_size = 256;

  // One short term, or none. A larger size means that `bytes` holds a place in several_.
  struct Result {
    std::array<char, 15> bytes;
    std::uint8_t size;
  };

  Result analyze(std::string_view run);
  std::string_view several_in(const Result& result) const {
    return {several_.data() + load<std::uint64_t>(result.bytes.data()),
            load<std::uint32_t>(result.bytes.data() + 8)};
  }
  std::size_t bytes() const { return known_.bytes() + 2 * several_.size(); }
  void make_room();

  bool changes_words_;
  bool needs_unicode_;
  std::size_t memory_;
  Lease stems_;
  Analyzer analyzer_;
  KeyBatch<batch_size> runs_;
  KeyTable<Result> known_;
  std::string several_;
};

}  // namespace rankfold
