#include "rankfold/dataset/public/terms.h"

#include "rankfold/base/public/integers.h"
#include "rankfold/base/public/sizes.h"
#include "rankfold/base/raw_bytes.h"
#include "rankfold/memory/shares.h"

namespace rankfold {

using namespace detail;

Terms::Terms(Engine& engine, const Analysis& analysis, const std::vector<std::string>& stop_words)
    : engine_(engine),
      changes_words_(analysis.changes_words()),
      needs_unicode_(analysis.needs_unicode()),
      memory_(std::min(engine.pool.share(shares::terms), 256 * mib)),
      stems_(engine.pool,
             analysis.stem == "none" ? 0 : std::min(engine.pool.share(shares::stems), 128 * mib)),
      analyzer_(analysis, stop_words, stems_.bytes()),
      known_(engine.pool, 3, 4 * batch_size) {}

std::string_view Terms::look_up_runs() {
  if (terms_.capacity() > mib) terms_ = Bytes();
  terms_.clear();
  constexpr std::size_t room_for_short = batch_size * sizeof(Result);
  char* to = terms_.room(room_for_short);
  runs_.look_up(known_, [&](std::size_t, const PackedKey& run, auto& slot) {
    if (slot.key.empty()) [[unlikely]]
      known_.fill(slot, run, analyze(run.view()));
    const Result& result = slot.value;
    if (result.size <= result.bytes.size()) [[likely]] {
      store(to, result);
      to += result.size;
      return;
    }
    terms_.end_at(to);
    terms_.append({long_results_.data() + load<std::uint64_t>(result.bytes.data()),
                   load<std::uint32_t>(result.bytes.data() + 8)});
    to = terms_.room(room_for_short);
  });
  terms_.end_at(to);
  if (!known_.has_room_for(batch_size) || bytes() > memory_) make_room();
  return terms_.view();
}

Terms::Result Terms::analyze(std::string_view run) {
  const std::size_t start = long_results_.size();
  analyzer_.analyze(run, long_results_);
  const std::string_view terms = std::string_view(long_results_).substr(start);
  Result result{};
  if (terms.size() <= result.bytes.size()) {
    result.size = static_cast<std::uint8_t>(terms.copy(result.bytes.data(), terms.size()));
    long_results_.resize(start);
  } else {
    store(result.bytes.data(), std::uint64_t{start});
    store(result.bytes.data() + 8, narrow<std::uint32_t>(terms.size()));
    result.size = UINT8_MAX;
  }
  return result;
}

void Terms::make_room() {
  if (bytes() + 2 * known_.slot_bytes() <= memory_) return known_.grow();
  known_.clear();
  std::string().swap(long_results_);
}

}  // namespace rankfold
