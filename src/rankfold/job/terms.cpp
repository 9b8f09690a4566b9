#include "rankfold/job/terms.h"

namespace rankfold {

Terms::Terms(Engine& engine, const Analysis& analysis, const std::vector<std::string>& stop_words)
    : changes_words_(analysis.changes_words()),
      needs_unicode_(analysis.needs_unicode()),
      memory_(std::min(engine.pool.capacity() / 12, 256 * mib)),
      stems_(engine.pool, analysis.stem == "none" ? 0 : memory_ / 2),
      analyzer_(analysis, stop_words, stems_.bytes()),
      known_(engine.pool, 3, 4 * batch_size) {}

Terms::Result Terms::analyze(std::string_view run) {
  const std::size_t start = several_.size();
  analyzer_.analyze(run, several_);
  const std::string_view terms = std::string_view(several_).substr(start);
  Result result{};
  if (terms.size() <= result.bytes.size() + 1 && std::ranges::count(terms, ' ') <= 1) {
    result.size = static_cast<std::uint8_t>(
        terms.copy(result.bytes.data(), std::max<std::size_t>(terms.size(), 1) - 1));
    several_.resize(start);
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
  std::string().swap(several_);
}

}  // namespace rankfold
